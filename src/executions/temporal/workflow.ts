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
import { Conductor } from './conductor.js'
import { type Beginning, type MessageBatch, MESSAGES_UPDATE, type Refusals } from './contract.js'

/** Each activity leaves up to six events in a history that may hold 51,200. */
const ACTIVITIES_IN_A_RUN = 2000
/** By default the server fires no timer in under a second (its `history.timerProcessorMaxTimeShift`). */
const LONGEST_NAP_MS = 250
/** A longer wait is left to a run that has done nothing else, and so replays on any build. */
const LONGEST_WAIT_MS = 60_000

export async function stepgateExecution(beginning: Beginning): Promise<void> {
  const { rootId, sleepUntil = 0 } = beginning
  const conductor = new Conductor(beginning)
  setHandler(defineUpdate<Refusals, [MessageBatch]>(MESSAGES_UPDATE), conductor.take)

  if (sleepUntil > Date.now()) await condition(() => !allHandlersFinished(), sleepUntil - Date.now())
  await Promise.race([conductor.relay(), keepTime(conductor)])
  const { isDraining, sequence, wakeAt } = conductor
  if (isDraining) await continueAsNew<typeof stepgateExecution>({ rootId, isClean: true, sequence })
  else if (wakeAt !== undefined)
    await continueAsNew<typeof stepgateExecution>({ rootId, isClean: true, sequence, sleepUntil: wakeAt })
}

function mayEnd(conductor: Conductor): boolean {
  const restsForMs = (conductor.wakeAt ?? Infinity) - conductor.now()
  return conductor.isSettled && allHandlersFinished() && (conductor.isDraining || restsForMs > LONGEST_WAIT_MS)
}

/** Keeps the execution's timers, until this run should end. */
async function keepTime(conductor: Conductor): Promise<void> {
  const mustDrain = (): boolean =>
    !conductor.isDraining && (conductor.activitiesBegun >= ACTIVITIES_IN_A_RUN || workflowInfo().continueAsNewSuggested)
  while (!mayEnd(conductor)) {
    if (mustDrain()) conductor.drain()
    const { wakeAt } = conductor
    const hasChanged = (): boolean => mayEnd(conductor) || conductor.wakeAt !== wakeAt || mustDrain()

    if (wakeAt === undefined) await condition(hasChanged)
    else if (wakeAt - conductor.now() > LONGEST_NAP_MS) await condition(hasChanged, wakeAt - conductor.now())
    else await conductor.tickAt(wakeAt)
  }
}
