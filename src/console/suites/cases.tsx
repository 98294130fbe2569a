// The cases of a run. Each opens to what every variant answered, and how those answers differ.
import type { VNode } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import type { Output } from '../../client/index.js'
import { toReadable } from '../../kernel/json.js'
import { useQuery } from '../state/requests.js'
import { withQuery } from '../state/router.js'
import { client } from '../state/session.js'
import { Card, Loaded, Status, Tabs, Text, type WithChildren } from '../ui/basics.js'
import { Difference } from '../ui/difference.js'
import { WithFiles } from '../ui/files.js'
import { count } from '../ui/format.js'
import { Paged, pageIn } from '../ui/pager.js'
import type { SuiteRun } from './runs.js'

type Case = Output<'listSuiteRunCases'>

const SHOWN_AT_ONCE = 50
const OPEN_AT_FIRST = 3

function Answer({ of: { variant, passed, reasons, result, executionId }, first }: { of: Case; first?: Case }): VNode {
  return (
    <div>
      <p class="row">
        <strong>{variant}</strong>
        <Status of={passed ? 'passed' : 'failed'} />
        {executionId && <a href={`executions/${executionId}`}>Its execution</a>}
      </p>
      {reasons.map((reason) => (
        <p class="problem">
          <WithFiles text={reason} />
        </p>
      ))}
      <Text value={result} />
      {first && (
        <>
          <h3>How it differs from {first.variant}</h3>
          <Difference
            before={toReadable(first.result)}
            after={toReadable(result)}
            by={typeof result === 'string' ? 'words' : 'lines'}
          />
        </>
      )}
    </div>
  )
}

function Answers({ run: { runId, endTime }, caseId }: { run: SuiteRun; caseId: string }): VNode {
  const answers = useQuery(() => client.listSuiteRunCases({ runId, caseId }), [runId, caseId, endTime])
  return (
    <Loaded query={answers}>
      {({ data }) => (
        <div class="columns variants">
          {data.map((each, index) => (
            <Answer key={each.variant} of={each} first={index > 0 ? data[0] : undefined} />
          ))}
        </div>
      )}
    </Loaded>
  )
}

function CaseDetails(props: WithChildren & { run: SuiteRun; caseId: string; startsOpen?: boolean }): VNode {
  const [isOpen, setIsOpen] = useState(props.startsOpen ?? false)
  return (
    <details class="case" open={isOpen} onToggle={({ currentTarget }) => setIsOpen(currentTarget.open)}>
      <summary>
        <strong>{props.caseId}</strong> {props.children}
      </summary>
      {isOpen && <Answers run={props.run} caseId={props.caseId} />}
    </details>
  )
}

export function ChangedCases({ run, change }: { run: SuiteRun; change: 'regressed' | 'fixed' }): VNode | null {
  const [shown, setShown] = useState(SHOWN_AT_ONCE)
  const caseIds = [...new Set(run.comparisons.flatMap((comparison) => comparison[change]))]
  if (caseIds.length === 0) return null
  const isRegressed = change === 'regressed'
  return (
    <Card title={isRegressed ? 'Regressed' : 'Fixed'} aside={count(caseIds.length)}>
      {caseIds.slice(0, shown).map((caseId, index) => (
        <CaseDetails key={caseId} run={run} caseId={caseId} startsOpen={isRegressed && index < OPEN_AT_FIRST} />
      ))}
      {caseIds.length > shown && <button onClick={() => setShown(shown + SHOWN_AT_ONCE)}>Show more</button>}
    </Card>
  )
}

export function AllCases({ run, query }: { run: SuiteRun; query: URLSearchParams }): VNode {
  const { runId, variants } = run
  const [page, onlyFailed] = [pageIn(query), query.has('failed')]
  const filter = { runId, page, per_page: SHOWN_AT_ONCE, passed: onlyFailed ? false : undefined }
  const cases = useQuery(() => client.listSuiteRunCases(filter), [filter])
  useEffect(cases.refresh, [variants.reduce((sum, { endedCases }) => sum + endedCases, 0)])
  const tabs = (
    <Tabs
      label="Which cases"
      tabs={[
        ['All', withQuery({ failed: undefined, page: undefined }), !onlyFailed],
        ['Failed', withQuery({ failed: 1, page: undefined }), onlyFailed],
      ]}
    />
  )
  return (
    <Card title="Cases" aside={tabs}>
      <Paged query={cases} empty={onlyFailed ? 'None has failed.' : 'None has ended.'}>
        {(data) =>
          data.map(({ caseId, variant, passed }) => (
            <CaseDetails key={JSON.stringify([variant, caseId])} run={run} caseId={caseId}>
              {variants.length > 1 && <span class="muted">{variant}</span>} <Status of={passed ? 'passed' : 'failed'} />
            </CaseDetails>
          ))
        }
      </Paged>
    </Card>
  )
}
