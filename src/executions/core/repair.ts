// What a repair is told, and what a gate step does to the steps before it.
import { quote } from '../../kernel/wording.js'
import { reachable } from '../../workflows/graph.js'
import type { Reach } from '../../workflows/program.js'
import { type Changes, order } from './decision.js'
import { cancel } from './failing.js'
import { sourcesOfPrevious } from './previous.js'
import { flowOf, isOpen, nodeOf, placeOf, type Run, type Scope, scopeAt, type State, stepAt } from './state.js'
import type { Rejection, Verdict } from './stored.js'

/** A repair that has broken a requirement which passed before is reminded of what it has put right, or it would undo that next. */
export function rejectionOf(run: Run, verdicts: Verdict[]): Rejection {
  const hints = verdicts.flatMap((verdict) => verdict.hints)
  const failed = verdicts.flatMap(({ gateId, failed: ids = [] }) => ids.map((id) => `${gateId}/${id}`))
  const earlier = run.turns.flatMap((turn) => (turn.kind === 'rejection' && turn.failed ? turn : []))
  const hasBroken = earlier.some((round) => failed.some((id) => !round.failed?.includes(id)))
  const latestHints = new Map(
    earlier.flatMap((round) => round.failed?.map((id, at) => [id, round.hints[at] ?? ''] as const) ?? []),
  )
  const kept = [...latestHints].flatMap(([id, hint]) => (hasBroken && !failed.includes(id) ? hint : []))
  return { answer: run.answer ?? run.result, cause: 'gate', hints, failed, kept: kept.length > 0 ? kept : undefined }
}

function completedAmong(state: State, scope: Scope, positions: number[]): Run[] {
  const runs = positions.flatMap((position) => stepAt(state, scope, position) ?? [])
  return runs.filter(({ status }) => status === 'completed')
}

function withinReach(state: State, gateStep: Run, { repairs, isNamed }: Reach): Run[] {
  const scope = scopeAt(state, gateStep.scope)
  if (isNamed || repairs.length === 0) return completedAmong(state, scope, repairs)
  const sources = sourcesOfPrevious(state, scope, nodeOf(state, gateStep).position)
  return completedAmong(
    state,
    scope,
    sources.filter((position) => repairs.includes(position)),
  )
}

/** A model never replaces a result that a person gave. */
export function repairTargets(state: State, gateStep: Run, reach: Reach): Run[] {
  return withinReach(state, gateStep, reach).filter(({ editedBy }) => editedBy === undefined)
}

/** For a gate step's failure: a sentence for each step that it would have repaired but for an edit. */
export function whyUnrepaired(state: State, run: Run): string[] {
  const node = nodeOf(state, run)
  return (node.type === 'gate' ? withinReach(state, run, node.reach) : []).flatMap((step) =>
    step.editedBy === undefined
      ? []
      : `The result of ${quote(placeOf(state, step).stepId)} was given by ${quote(step.editedBy)}, so it is not repaired.`,
  )
}

/** The one step that the judged content came from, if a person may replace its result. */
export function correctionTarget(state: State, gateStep: Run, { corrects, readsPrevious }: Reach): Run | undefined {
  const scope = scopeAt(state, gateStep.scope)
  const [source, ...others] = readsPrevious
    ? sourcesOfPrevious(state, scope, nodeOf(state, gateStep).position)
    : corrects
  return source !== undefined && others.length === 0 && corrects.includes(source)
    ? completedAmong(state, scope, [source])[0]
    : undefined
}

/** Resets the steps to repair and all that has been built on them. The gate step then waits for them to settle again. */
export function* startRepair(state: State, gateStep: Run, reach: Reach): Changes {
  const scope = scopeAt(state, gateStep.scope)
  const targets = new Set(repairTargets(state, gateStep, reach))
  yield order(gateStep, { kind: 'repairs' })

  const hasRun = (run: Run | undefined): run is Run =>
    run !== undefined && run.status !== 'dormant' && run.work?.kind !== 'repairs'
  const stale = reachable(
    [...targets].map((run) => nodeOf(state, run).position),
    (position) =>
      flowOf(state, scope).places[position]?.dependents.filter((each) => hasRun(stepAt(state, scope, each))) ?? [],
  )
  for (const run of [...stale].map((position) => stepAt(state, scope, position)).filter(hasRun)) {
    if (isOpen(run)) yield* cancel(state, run)
    const rejection = targets.has(run) ? rejectionOf(run, gateStep.verdicts) : undefined
    yield { type: 'step.reset', path: run.path, rejection }
  }
}
