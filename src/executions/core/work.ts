// Keeps the state's indexes (timers, queues, counts, what is set aside) in step with each run's work.
import type { Usage } from '../../kernel/shapes.js'
import { addUsage, NO_USAGE } from '../../models/usage.js'
import { countMockUse } from './cases.js'
import { countBusy } from './ledger.js'
import { modelOf } from './models.js'
import { countsFor, isCommand, isWorking, lineageOf, nodeOf, type Run, scopesAround, type State } from './state.js'
import type { Event, Path, Work } from './stored.js'

/** Where a timer is, or belongs. Equal times go by path, so that one among thousands is still found by binary search. */
function timerIndex(timers: State['timers'], until: number, path: Path): number {
  let [low, high] = [0, timers.length]
  while (low < high) {
    const middle = (low + high) >>> 1
    const timer = timers[middle]
    if (timer && (timer.until < until || (timer.until === until && timer.path < path))) low = middle + 1
    else high = middle
  }
  return low
}

function schedule(timers: State['timers'], until: number, path: Path, sign: 1 | -1): void {
  const place = timerIndex(timers, until, path)
  if (sign > 0) timers.splice(place, 0, { until, path })
  else timers.splice(place, 1)
}

function enlist(queue: Path[], path: Path, sign: 1 | -1): void {
  if (sign > 0) queue.push(path)
  else queue.splice(queue.indexOf(path), 1)
}

function updateIndexes(state: State, run: Run, work: Work, sign: 1 | -1): void {
  const { path } = run
  if (isCommand(work)) state.commands += sign
  if (work.kind === 'request') state.requests += sign
  if (work.kind === 'request' && nodeOf(state, run).undo !== undefined) countBusy(state, run, sign)
  if (isWorking(work)) state.working += sign
  if ('until' in work && work.until !== undefined) schedule(state.timers, work.until, path, sign)
  if (work.kind === 'timer') schedule(state.delays, work.until, path, sign)
  if (work.kind === 'budget') enlist(state.budgetQueue, path, sign)
  if (work.kind === 'signal') enlist((state.listeners[`/${work.name}`] ??= []), path, sign)
  if (work.kind === 'task' && sign > 0) state.tasks.set(work.task.taskId, path)
  if (work.kind === 'task' && sign < 0) state.tasks.delete(work.task.taskId)
  if (work.kind === 'ask' && work.reserved) {
    for (const scope of scopesAround(state, run)) scope.reserved = addUsage(scope.reserved, work.reserved, sign)
  }
}

export function setWork(state: State, run: Run, work: Work | undefined): void {
  if (run.work) updateIndexes(state, run, run.work, -1)
  if (work) updateIndexes(state, run, work, 1)
  run.work = work
  run.heldFor = undefined
  run.epoch = state.counts.events
}

/** Forgets how long the last call was held, so that the next gets the whole `breaker.patience`. */
export function forgetWaits(run: Run): void {
  if (run.brokenSince ?? run.refusedSince) run.brokenSince = run.refusedSince = undefined
}

function chargeModel(state: State, model: string, usage: Usage): void {
  const { usageByModel: charged = [] } = state
  const earlier = charged.find(([name]) => name === model)
  state.usageByModel = [
    ...charged.filter((each) => each !== earlier),
    [model, addUsage(earlier?.[1] ?? NO_USAGE, usage)],
  ]
}

/** Adds usage to the run and all around it. The run must still have the work that is charged for, which names the model. */
export function charge(state: State, run: Run, usage: Usage | undefined): void {
  if (!usage) return
  if (run.work?.kind === 'ask') chargeModel(state, modelOf(state, run, run.work.call), usage)
  for (const each of [...lineageOf(state, run), ...scopesAround(state, run)])
    each.usage = addUsage(each.usage ?? NO_USAGE, usage)
}

export function evolveWork(state: State, run: Run, event: Event): void {
  switch (event.type) {
    case 'work.ordered':
      if (event.work.kind === 'mock') countMockUse(state, run, event.work)
      return setWork(state, run, event.work)
    case 'work.held':
      run.heldFor = event.reason
      run.brokenSince = event.reason === 'breaker' ? (run.brokenSince ?? event.at) : undefined
      return
    case 'work.released':
      run.heldFor = undefined
      return
    case 'work.finished':
      charge(state, run, event.usage)
      run.interruptions = 0
      countsFor(state, run).bytes += event.bytes
      return setWork(state, run, undefined)
    case 'work.interrupted':
      charge(state, run, event.usage)
      run.interruptions++
      return setWork(state, run, undefined)
    case 'work.deferred':
      run.lastFailure = { at: event.at, kind: event.failure.kind }
      run[event.failure.kind === 'rate_limit' ? 'refusedSince' : 'brokenSince'] ??= event.at
      return
    default:
      // To pass over an event would be to go on from a state that the execution was never in.
      throw new Error(`The log holds the event "${event.type}", which this release does not know`)
  }
}
