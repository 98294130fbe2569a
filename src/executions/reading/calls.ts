// Who spent what in one attempt. Every charge in a log belongs to exactly one of these calls.
import type { Usage } from '../../kernel/shapes.js'
import { CALLER } from '../../models/directory.js'
import { addUsage, NO_USAGE } from '../../models/usage.js'
import { modelOf } from '../core/models.js'
import type { Run, State } from '../core/state.js'
import type { Event, Failure, ModelCall, Path } from '../core/stored.js'
import type { AttemptCall } from '../attempt-schema.js'
import { describeFailure } from './places.js'

const INTERRUPTED: Failure = { kind: 'crashed', message: 'The service stopped during this call.' }

/** All that one run, the step or one of its judges, asked of one model. */
export interface CallRecord {
  path: Path
  model: string
  isJudge: boolean
  usage: Usage
  /** That of the last call that ended. */
  failure?: Failure
  hasEnded?: boolean
  isHeld?: boolean
  /** The run's latest call, if that went to this model. It has `returned` until the run's next event. */
  latest?: { call?: ModelCall; stage: 'ordered' | 'returned' }
}

/** The model that `event` puts a question to. */
export function modelAskedBy(state: State, run: Run, event: Event): string | undefined {
  if (event.type === 'work.ordered' && event.work.kind === 'ask') return modelOf(state, run, event.work.call)
  return event.type === 'task.created' && event.task.kind === 'prompt' ? CALLER : undefined
}

/** An attempt's failure is a call's with, at most, a sentence added. */
const stemsFrom = (failure: Failure, cause: Failure | undefined): boolean =>
  cause !== undefined && failure.message.startsWith(cause.message)

/**
 * A log of release 1.0.0 tells of a call's failure only in the event that follows. Where that repeats the failure of
 * an earlier model of the list, the call's own was not kept.
 */
function failureToldBy(next: Event, call: ModelCall | undefined): Failure | undefined {
  const work = next.type === 'work.ordered' ? next.work : undefined
  const setback = work && 'call' in work ? work.call.setback?.failure : undefined
  const told = next.type === 'attempt.failed' || next.type === 'work.deferred' ? next.failure : setback
  return told && !stemsFrom(told, call?.setback?.failure) ? told : undefined
}

function follow(record: CallRecord, { call, stage }: NonNullable<CallRecord['latest']>, event: Event): void {
  if (stage === 'returned') {
    record.failure ??= failureToldBy(event, call)
    record.latest = undefined
    return
  }
  if ('usage' in event && event.usage) record.usage = addUsage(record.usage, event.usage)
  if (event.type === 'work.held' || event.type === 'work.released') record.isHeld = event.type === 'work.held'
  else if (event.type === 'work.finished')
    Object.assign(record, { hasEnded: true, failure: event.callFailure, latest: { call, stage: 'returned' } })
  else if (event.type === 'work.interrupted')
    Object.assign(record, { hasEnded: true, failure: INTERRUPTED, latest: undefined })
  else record.latest = undefined
}

/** Takes each event of an attempt's step and of its judges. `state` has just had it applied. */
export function noteCalls(records: CallRecord[], state: State, run: Run, event: Event): void {
  const { path } = run
  const current = records.find((each) => each.latest && each.path === path)
  if (current?.latest) follow(current, current.latest, event)
  const model = modelAskedBy(state, run, event)
  if (model === undefined) return
  let record = records.find((each) => each.path === path && each.model === model)
  if (!record) records.push((record = { path, model, isJudge: run.part === 'judge', usage: NO_USAGE }))
  record.isHeld = false
  record.latest = { call: run.work?.kind === 'ask' ? run.work.call : undefined, stage: 'ordered' }
}

/** Which of the step's own models an attempt's failure came from, if any did. */
export function modelBehind(records: CallRecord[], failure: Failure): string | undefined {
  return records.findLast((each) => !each.isJudge && stemsFrom(failure, each.failure))?.model
}

/** Judges that share a model share an entry. A model whose only call was held, and never sent, has none. */
export function describeCalls(records: CallRecord[]): AttemptCall[] {
  const calls: AttemptCall[] = []
  for (const { model, isJudge, usage, failure, hasEnded, isHeld } of records) {
    if (isHeld && !hasEnded) continue
    let call = calls.find((each) => each.model === model && each.isJudge === isJudge)
    if (!call) calls.push((call = { model, isJudge, usage: NO_USAGE }))
    call.usage = addUsage(call.usage, usage)
    if (failure) call.error ??= describeFailure(failure)
  }
  return calls
}
