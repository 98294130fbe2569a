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
import { initialState, ROOT } from '../core/state.js'
import { wakeTimeOf } from '../core/timers.js'
import { fromRow, setupIn } from '../log-row.js'
import { Conductor, local } from './conductor.js'
import { type Beginning, type Delivery, MESSAGES_UPDATE, type Receipt } from './contract.js'

/** Each leaves up to six events in a history that may hold 51,200. */
const ACTIVITIES_IN_A_RUN = 2000
/** By default the server fires no timer in under a second (its `history.timerProcessorMaxTimeShift`). */
const LONGEST_NAP_MS = 250
/** A longer wait is left to a run that has loaded nothing, and so replays on any build. */
const LONGEST_LOADED_WAIT_MS = 60_000
/** A run with a long log stays a while after its work, or each of a stream of requests would load the log again. */
const LINGER = { fromEvents: 300, forMs: 5000 }

async function load({ rootId, isClean = false }: Beginning): Promise<Conductor | undefined> {
  const [linked, log] = await Promise.all([local.loadProgram(rootId), local.loadLog(rootId)])
  const events = 'rows' in log ? log.rows.flatMap(fromRow) : []
  const setup = setupIn(events)
  if (!linked || !setup) return undefined
  const state = initialState(linked.program, linked.limits, setup)
  for (const event of events) evolve(state, event)
  const conductor = new Conductor(rootId, state, log)
  conductor.resume(isClean)
  return conductor
}

export async function stepgateExecution(beginning: Beginning): Promise<void> {
  const { rootId, sleepUntil = 0 } = beginning
  let conductor: Conductor | undefined
  let isMissing = false

  /** Answered once all that it led to is in the log. */
  async function take({ id, messages }: Delivery): Promise<Receipt['refusals']> {
    // News of a queue does the same however often it comes.
    const needsReceipt = messages.some(({ type }) => type !== 'queue')
    for (;;) {
      await condition(() => isMissing || conductor?.isOutrun === false)
      const current = conductor
      if (!current) return messages.map(() => ({ code: 'NOT_FOUND', message: `There is no execution "${rootId}".` }))
      current.activitiesBegun++
      const found = needsReceipt ? await local.findReceipt(rootId, id) : { now: Date.now() }
      if (found.refusals) return found.refusals
      const refusals = current.take(messages, needsReceipt ? id : undefined, found)
      const { events } = current.state.counts
      await condition(() => current.isOutrun || current.committed >= events)
      if (!current.isOutrun) return refusals
    }
  }
  setHandler(defineUpdate<Receipt['refusals'], [Delivery]>(MESSAGES_UPDATE), take)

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
  const restsForMs = (wakeTimeOf(conductor.state) ?? Infinity) - conductor.now()
  return allHandlersFinished() && (conductor.isDraining || restsForMs > LONGEST_LOADED_WAIT_MS)
}

async function isAskedSoon({ state, isOutrun, isDraining }: Conductor): Promise<boolean> {
  if (isOutrun || isDraining || state.counts.events < LINGER.fromEvents || state.scopes[ROOT]?.end) return false
  await condition(() => !allHandlersFinished(), LINGER.forMs)
  return !allHandlersFinished()
}

/** Keeps the timers, until this run should end. Gives when the execution must next wake. */
async function conduct(conductor: Conductor): Promise<number | undefined> {
  const isFull = (): boolean =>
    conductor.activitiesBegun >= ACTIVITIES_IN_A_RUN || workflowInfo().continueAsNewSuggested
  for (;;) {
    if (!conductor.isDraining && isFull()) conductor.drain()
    const wakeAt = wakeTimeOf(conductor.state)
    if (mayEnd(conductor)) {
      if (await isAskedSoon(conductor)) continue
      return wakeAt
    }
    const hasChanged = (): boolean =>
      mayEnd(conductor) || wakeTimeOf(conductor.state) !== wakeAt || (!conductor.isDraining && isFull())

    if (wakeAt === undefined || conductor.isOutrun) await condition(hasChanged)
    else if (wakeAt - conductor.now() > LONGEST_NAP_MS) await condition(hasChanged, wakeAt - conductor.now())
    else {
      conductor.activitiesBegun++
      conductor.tick(await local.nap(wakeAt))
    }
  }
}
