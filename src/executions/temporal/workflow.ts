// The Temporal workflow of a root execution. The log in PostgreSQL is the truth, so a run may end whenever its work
// rests: the next request starts another, from the log and on the newest build.
import {
  allHandlersFinished,
  condition,
  continueAsNew,
  defineUpdate,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow'
import { evolve } from '../core/evolve.js'
import { type Refusal, refusalOf } from '../core/requests.js'
import { initialState } from '../core/state.js'
import { wakeTimeOf } from '../core/timers.js'
import { fromRow } from '../log-row.js'
import { Conductor, local } from './conductor.js'
import { type Beginning, REQUEST_UPDATE, type SentRequest } from './contract.js'

/** Each leaves up to six events in a history that may hold 51,200. */
const ACTIVITIES_IN_A_RUN = 2000
/** By default the server fires no timer in under a second (its `history.timerProcessorMaxTimeShift`). */
const LONGEST_NAP_MS = 250
/** A longer wait is left to a run that has loaded nothing, and so replays on any build. */
const LONGEST_LOADED_WAIT_MS = 60_000

async function load({ rootId, isClean = false }: Beginning): Promise<Conductor | undefined> {
  const loaded = await local.load(rootId)
  if (!loaded) return undefined
  const state = initialState(loaded.program, loaded.limits, loaded.setup)
  for (const row of loaded.rows) for (const event of fromRow(row)) evolve(state, event)
  const conductor = new Conductor(rootId, state, loaded)
  conductor.begin(isClean)
  return conductor
}

export async function stepgateExecution(beginning: Beginning): Promise<void> {
  const { rootId, sleepUntil = 0 } = beginning
  let conductor: Conductor | undefined
  let isMissing = false

  /** Answered once all that it led to is in the log. */
  async function take({ id, request }: SentRequest): Promise<Refusal | undefined> {
    for (;;) {
      await condition(() => isMissing || conductor?.isOutrun === false)
      const current = conductor
      if (!current) return { code: 'NOT_FOUND', message: `There is no execution "${rootId}".` }
      const { isApplied, now } = await local.wasApplied(rootId, id)
      if (isApplied) return undefined
      current.noteTime({ now })
      // An answer that comes after its task has expired is late, even if the timer has not fired yet.
      current.apply({ type: 'tick' })
      const refusal = refusalOf(current.state, request)
      if (!refusal) current.apply(request, id)
      const { events } = current.state.counts
      current.advance()
      await condition(() => current.isOutrun || current.committed >= events)
      if (!current.isOutrun) return refusal
    }
  }
  setHandler(defineUpdate<Refusal | undefined, [SentRequest]>(REQUEST_UPDATE), take)

  if (sleepUntil > Date.now()) await condition(() => !allHandlersFinished(), sleepUntil - Date.now())
  conductor = await load(beginning)
  while (conductor) {
    const wakeAt = await conduct(conductor)
    if (conductor.isOutrun) conductor = await load({ rootId })
    else if (conductor.isDraining) return continueAsNew<typeof stepgateExecution>({ rootId, isClean: true })
    else if (wakeAt === undefined) return
    else return continueAsNew<typeof stepgateExecution>({ rootId, isClean: true, sleepUntil: wakeAt })
  }
  isMissing = true
  await condition(allHandlersFinished)
}

function mayEnd(conductor: Conductor): boolean {
  if (!conductor.isSettled) return false
  // Requests that are under way wait for the next conductor.
  if (conductor.isOutrun) return true
  const restsForMs = (wakeTimeOf(conductor.state) ?? Infinity) - conductor.now
  return allHandlersFinished() && (conductor.isDraining || restsForMs > LONGEST_LOADED_WAIT_MS)
}

/** Keeps the timers, until this run should end. Gives when the execution must next wake. */
async function conduct(conductor: Conductor): Promise<number | undefined> {
  const isFull = (): boolean =>
    conductor.activitiesBegun >= ACTIVITIES_IN_A_RUN || workflowInfo().continueAsNewSuggested
  for (;;) {
    conductor.isDraining ||= isFull()
    const wakeAt = wakeTimeOf(conductor.state)
    if (mayEnd(conductor)) return wakeAt
    const hasChanged = (): boolean =>
      mayEnd(conductor) || wakeTimeOf(conductor.state) !== wakeAt || (!conductor.isDraining && isFull())

    if (wakeAt === undefined || conductor.isOutrun) await condition(hasChanged)
    else if (wakeAt - conductor.now > LONGEST_NAP_MS) await condition(hasChanged, wakeAt - conductor.now)
    else {
      conductor.activitiesBegun++
      conductor.noteTime(await local.nap(wakeAt))
      conductor.apply({ type: 'tick' })
      conductor.advance()
    }
  }
}
