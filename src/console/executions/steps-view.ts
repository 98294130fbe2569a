import type { Execution, Output } from '../../client/index.js'
import { AWAITED } from '../../kernel/hold-wording.js'
import { count } from '../ui/format.js'

export type Step = Output<'getExecutionGraph'>['steps'][number]

export interface StepsView {
  execution: Execution
  steps: Step[]
  chosen?: string
}

/** Whether a step or an item is under way. Its `duration` then grows after it has been read. */
export const isOpen = (status: string): boolean => status === 'running' || status === 'waiting'

/** A step's entry, or a loop item's. */
export type StepEntry = Omit<Execution['stepResults'][string], 'result'> & { result?: unknown }

/** Says what a held step or item waits for. Undefined if it is not held. */
export const whyHeld = ({ waitingFor }: StepEntry): string | undefined =>
  waitingFor && `waits for ${AWAITED[waitingFor]}`

export interface Appearance {
  /** For `markOf` and `Status`. */
  mark: string
  /** A phrase to show in the place of the mark's word. */
  note?: string
}

const UNDO_APPEARANCES: Record<NonNullable<StepEntry['undo']>['status'], Appearance | undefined> = {
  pending: undefined,
  running: { mark: 'retrying', note: 'being undone' },
  completed: { mark: 'undone' },
  failed: { mark: 'failed', note: 'undo failed' },
  unknown: { mark: 'failed', note: 'may not be undone' },
  skipped: { mark: 'warning', note: 'not undone' },
}

/** How a step or an item appears, in the panel, the graph and the timeline alike. */
export function appearanceOf(entry: StepEntry | undefined): Appearance {
  if (!entry) return { mark: 'pending' }
  const { status, outcome, retry, items, copied } = entry
  const kept = copied ? 'kept, ' : ''
  const undone = entry.undo && UNDO_APPEARANCES[entry.undo.status]
  // The step that failed must still be found at a glance.
  if (undone) return status === 'failed' ? { mark: status, note: `failed, ${undone.note ?? undone.mark}` } : undone
  if (entry.waitingFor) return { mark: 'held', note: whyHeld(entry) }
  if (retry) return { mark: 'retrying', note: retry.reason === 'repair' ? 'repairing' : 'retrying' }
  if (outcome) return { mark: outcome, note: copied ? kept + outcome : undefined }
  if (entry.corrected) return { mark: 'corrected', note: copied ? `${kept}corrected` : undefined }
  if (entry.edited) return { mark: 'edited', note: `edited by ${entry.edited.by}` }
  if (items?.failed && status !== 'cancelled') {
    const note = `${kept}${count(items.failed)} of ${count(items.total)} failed`
    return { mark: status === 'completed' ? 'warning' : status, note }
  }
  if (entry.cached && status === 'completed') return { mark: 'cached' }
  return { mark: copied ? 'kept' : status }
}

export const stepHref = ({ executionId }: Execution, stepId: string, view?: string): string =>
  `executions/${executionId}?${view ? `view=${view}&` : ''}step=${stepId}`
