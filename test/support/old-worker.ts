// Plays a worker of release 1.0.0 through Temporal's own API, to leave a history in the form that it wrote.
import type { Connection } from '@temporalio/client'
import { WORKFLOW_TYPE } from '#src/executions/temporal/contract.js'
import { newId } from '#src/kernel/ids.js'

const [SCHEDULE_ACTIVITY, RECORD_MARKER] = [1, 9]
const TERMINATE_EXISTING = 3
/** Temporal's SDK reads no record of a local activity without these fields. */
const NO_TIMES = { complete_time: null, backoff: null, original_schedule_time: null }
/** The types ask for a `Long`, and the encoder takes a number too. */
const ONE_MINUTE = { seconds: 60 as never }

const payloadsOf = (...values: unknown[]) => ({
  payloads: values.map((value) => ({
    metadata: { encoding: Buffer.from('json/plain') },
    data: Buffer.from(JSON.stringify(value)),
  })),
})

interface OldRun {
  taskQueue: string
  rootId: string
  call: { path: string; turn: number }
  answer: object
}

/** Replaces the execution's workflow with one that has loaded the log, made a call, and not yet taken in the answer. */
export async function leaveOldRun({ workflowService }: Connection, run: OldRun): Promise<void> {
  const { rootId, call, answer } = run
  const [namespace, taskQueue, activityId] = ['default', { name: run.taskQueue }, '2']
  const workflowId = `${taskQueue.name}/${rootId}`
  const { eagerWorkflowTask } = await workflowService.startWorkflowExecution({
    namespace,
    taskQueue,
    requestId: newId('request'),
    workflowId,
    workflowType: { name: WORKFLOW_TYPE },
    workflowIdConflictPolicy: TERMINATE_EXISTING,
    input: payloadsOf({ rootId, isClean: true }),
    requestEagerExecution: true,
  })
  const details = {
    data: payloadsOf({ seq: 1, attempt: 1, activity_id: '1', activity_type: 'load', ...NO_TIMES }),
    result: payloadsOf({ program: {}, rows: [], now: Date.now() }),
  }
  const scheduled = {
    taskQueue,
    activityId,
    activityType: { name: 'callOutside' },
    input: payloadsOf(rootId, call),
    startToCloseTimeout: ONE_MINUTE,
  }
  await workflowService.respondWorkflowTaskCompleted({
    namespace,
    taskToken: eagerWorkflowTask?.taskToken,
    commands: [
      { commandType: RECORD_MARKER, recordMarkerCommandAttributes: { markerName: 'core_local_activity', details } },
      { commandType: SCHEDULE_ACTIVITY, scheduleActivityTaskCommandAttributes: scheduled },
    ],
  })
  await workflowService.respondActivityTaskCompletedById({
    namespace,
    workflowId,
    activityId,
    result: payloadsOf(answer),
  })
}
