// On a suite's page: starting a run, and the runs that there have been.
import type { VNode } from 'preact'
import type { Input, Output } from '../../client/index.js'
import { sendOnce, useAction } from '../state/actions.js'
import { useQuery } from '../state/requests.js'
import { navigate } from '../state/router.js'
import { client, may } from '../state/session.js'
import { Card, Status, Table, When } from '../ui/basics.js'
import { Field, FieldError, Form, textIn } from '../ui/fields.js'
import { count, percent } from '../ui/format.js'
import { Paged, pageIn } from '../ui/pager.js'

export type SuiteRun = Output<'getSuiteRun'>
export type VariantReport = SuiteRun['variants'][number]
type Variants = NonNullable<Input<'runSuite'>['variants']>

const REFRESH_EVERY_MS = 3000
const BASELINES: [string, string][] = [
  ['', 'Nothing'],
  ['released', 'What is released'],
]

export function Outcome({ of: { status, passed } }: { of: SuiteRun }): VNode {
  if (status !== 'completed') return <Status of={status} />
  return <Status of={passed ? 'passed' : 'failed'}>{passed ? 'passed' : 'not passed'}</Status>
}

/** The rate counts only the cases that have ended, so it would mislead for a run that is under way or was cancelled. */
function summaryOf({ name, cases, endedCases, passedCases, passRate }: VariantReport): string {
  if (endedCases === cases) return `${name} ${percent(passRate)}`
  return `${name} ${count(passedCases)} of ${count(cases)} (${count(cases - endedCases)} not ended)`
}

function variantsIn(data: FormData): Variants {
  const models = textIn(data, '/variants')
    .split(/[\s,]+/)
    .filter(Boolean)
  const tried = models.length > 0 ? models.map((model) => ({ name: model, model })) : [{ name: 'latest' }]
  return textIn(data, 'against') ? [{ name: 'released', revisions: 'released' }, ...tried] : tried
}

function RunForm({ suiteId }: { suiteId: string }): VNode {
  const action = useAction()
  async function start(data: FormData): Promise<void> {
    const repeat = Number(textIn(data, '/repeat').trim() || 1)
    if (!Number.isInteger(repeat)) throw new FieldError('/repeat', 'Give a whole number.')
    const { data: run } = await sendOnce(client.runSuite, { suiteId, variants: variantsIn(data), repeat })
    navigate(`suite-runs/${run.runId}`)
  }
  return (
    <Form action={action} submit={start} draft={`run suites/${suiteId}`} isKept>
      <div class="filters">
        <Field path="against" label="Compare with" choices={BASELINES} />
        <Field path="/variants" label="Models (optional)" placeholder="provider/a, provider/b" error={action.error} />
        <Field path="/repeat" label="Times for each case" initial="1" error={action.error} />
        <button class="primary">Run</button>
      </div>
    </Form>
  )
}

export function SuiteRuns({ suiteId, query }: { suiteId: string; query: URLSearchParams }): VNode {
  const page = pageIn(query, 'runs')
  const runs = useQuery(() => client.listSuiteRuns({ suiteId, page, per_page: 10 }), [suiteId, page], REFRESH_EVERY_MS)
  return (
    <Card title="Runs">
      {may('runSuite') && <RunForm suiteId={suiteId} />}
      <Paged query={runs} name="runs" empty="It has not been run.">
        {(data) => (
          <Table columns={['Started', 'Outcome', 'Revision', 'Cases passed']}>
            {data.map((run) => (
              <tr key={run.runId}>
                <td>
                  <a href={`suite-runs/${run.runId}`}>
                    <When time={run.startTime} />
                  </a>
                </td>
                <td>
                  <Outcome of={run} />
                </td>
                <td>{run.revision}</td>
                <td>{run.variants.map(summaryOf).join(', ')}</td>
              </tr>
            ))}
          </Table>
        )}
      </Paged>
    </Card>
  )
}
