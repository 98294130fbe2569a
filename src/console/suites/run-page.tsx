// One run of a suite: its variants side by side, then its cases.
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { useAction } from '../state/actions.js'
import { useQuery } from '../state/requests.js'
import { client, may } from '../state/session.js'
import { Card, Failure, Heading, Loaded, Notice } from '../ui/basics.js'
import { count, moment, percent, spending } from '../ui/format.js'
import { AllCases, ChangedCases } from './cases.js'
import { ReleaseRun } from './release-run.js'
import { Outcome, type SuiteRun, type VariantReport } from './runs.js'

const FOLLOW_EVERY_MS = 1000

function Interval({ rate, bounds: [low = 0, high = 1] }: { rate: number; bounds: number[] }): VNode {
  return (
    <svg class="interval" aria-hidden="true">
      <line x1="0" x2="100%" y1="50%" y2="50%" />
      <line class="span" x1={`${low * 100}%`} x2={`${high * 100}%`} y1="50%" y2="50%" />
      <circle cx={`${rate * 100}%`} cy="50%" r="5" />
    </svg>
  )
}

function Rates({ of: variant }: { of: VariantReport }): VNode {
  const { cases, endedCases, passedCases, passRate, interval, falsePasses, falseFailures = 0 } = variant
  if (endedCases === 0) return <p>No case has ended.</p>
  return (
    <>
      <p>
        <strong>{percent(passRate)}</strong>: {count(passedCases)} of {count(endedCases)} passed
        {endedCases < cases && `, and ${count(cases - endedCases)} have not ended`}
      </p>
      <Interval rate={passRate} bounds={interval} />
      <p class="muted">95% interval: {interval.map(percent).join(' to ')}</p>
      {falsePasses === undefined ? (
        <p>With no repair: {percent(variant.firstTryRate)}</p>
      ) : (
        <p>
          False passes: {count(falsePasses)}. False failures: {count(falseFailures)}.
        </p>
      )}
    </>
  )
}

function Variant({ of: variant, run }: { of: VariantReport; run: SuiteRun }): VNode {
  const { name, model } = variant
  const comparison = run.comparisons.find((each) => each.name === name)
  const revisions = Object.values<Record<string, number>>(variant.revisions).flatMap((each) => Object.entries(each))
  return (
    <Card title={name} aside={model !== name && model && <code>{model}</code>}>
      <Rates of={variant} />
      {comparison && (
        <p>
          Against the first: {count(comparison.regressed.length)} regressed, {count(comparison.fixed.length)} fixed, p ={' '}
          {comparison.pValue.toPrecision(2)}
        </p>
      )}
      <p class="muted">{spending(variant.usage)}</p>
      <p class="muted">{revisions.map(([id, revision]) => `${id}@${revision}`).join(', ')}</p>
    </Card>
  )
}

function RunView({ run, query, refresh }: { run: SuiteRun; query: URLSearchParams; refresh: () => void }): VNode {
  const { runId, suiteId, revision, startTime, endTime, repeat, reasons, error } = run
  const action = useAction()
  const cancel = (): Promise<void> => client.cancelSuiteRun({ runId }).then(refresh)
  return (
    <>
      <Heading title={`A run of ${suiteId}`} above={<a href={`definitions/suites/${suiteId}`}>The suite</a>}>
        <Outcome of={run} />
        {!endTime && may('cancelSuiteRun') && (
          <button class="danger" onClick={() => confirm('Cancel this run?') && action.run(cancel)}>
            Cancel
          </button>
        )}
      </Heading>
      <Failure error={action.error} />
      {error && <Notice tone="bad">{error.message}</Notice>}
      {reasons.length > 0 && <Notice tone="bad">{reasons.join(' ')}</Notice>}
      <p class="muted">
        Revision {revision}, started {moment(startTime)}
        {repeat > 1 && `, each case ${repeat} times`}
      </p>
      <div class="columns variants">
        {run.variants.map((variant) => (
          <Variant key={variant.name} of={variant} run={run} />
        ))}
      </div>
      <ReleaseRun run={run} />
      <ChangedCases run={run} change="regressed" />
      <ChangedCases run={run} change="fixed" />
      <AllCases run={run} query={query} />
    </>
  )
}

export function SuiteRunPage({ runId, query }: { runId: string; query: URLSearchParams }): VNode {
  const [hasEnded, setHasEnded] = useState(false)
  async function load(): Promise<SuiteRun> {
    const { data } = await client.getSuiteRun({ runId })
    setHasEnded(data.endTime !== null)
    return data
  }
  const run = useQuery(load, [runId], hasEnded ? undefined : FOLLOW_EVERY_MS)
  return <Loaded query={run}>{(value) => <RunView run={value} query={query} refresh={run.refresh} />}</Loaded>
}
