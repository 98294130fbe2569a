export const ANNOUNCED_TYPES = [
  'execution.started',
  'execution.admitted',
  'execution.paused',
  'execution.resumed',
  'execution.closing',
  'execution.completed',
  'execution.failed',
  'execution.cancelled',
  'step.started',
  'step.retrying',
  'step.completed',
  'step.failed',
  'step.skipped',
  'gate.evaluated',
  'undo.started',
  'undo.completed',
  'undo.failed',
  'task.created',
  'task.completed',
  'trigger.skipped',
  'alert.raised',
  'alert.cleared',
] as const

/** Something that has happened, as `/events` and webhooks tell of it. */
export interface Announcement {
  type: string
  time: string
  executionId?: string
  workflowId?: string
  /** On the events of a child. */
  root?: { executionId: string; workflowId: string }
  /** On an execution's final event. */
  status?: string
  [detail: string]: unknown
}
