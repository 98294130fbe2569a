// What an execution undoes, and what it could not.
import type { VNode } from 'preact'
import type { Execution } from '../../client/index.js'
import { Notice } from '../ui/basics.js'
import { type StepEntry, stepHref } from './steps-view.js'

const NAMES_SHOWN = 20

type Undo = NonNullable<StepEntry['undo']>

const SENTENCES: Record<Undo['status'], [tone: 'warn' | 'bad', text: string]> = {
  pending: ['warn', 'It waits for its turn to be undone.'],
  running: ['warn', 'It is being undone.'],
  completed: ['warn', 'It has been undone. A fork runs it again.'],
  failed: ['bad', 'It could not be undone.'],
  unknown: ['bad', 'It may not have been undone.'],
  skipped: ['warn', 'It was not undone, since the execution was ended without its undos.'],
}

export function UndoNotice({ undo: { status, error } }: { undo: Undo }): VNode {
  const [tone, text] = SENTENCES[status]
  return (
    <Notice tone={tone}>
      <strong>{text}</strong> {error?.message}
    </Notice>
  )
}

function Steps({ execution, statuses }: { execution: Execution; statuses: Undo['status'][] }): VNode {
  const ids = Object.entries(execution.stepResults).flatMap(([stepId, { undo }]) =>
    undo && statuses.includes(undo.status) ? stepId : [],
  )
  return (
    <>
      {ids.slice(0, NAMES_SHOWN).map((stepId, index) => (
        <span key={stepId}>
          {index > 0 && ', '}
          <a href={stepHref(execution, stepId)}>{stepId}</a>
        </span>
      ))}
      {ids.length > NAMES_SHOWN && ` and ${ids.length - NAMES_SHOWN} more`}
    </>
  )
}

export function ClosingNotices({ execution }: { execution: Execution }): VNode {
  const { closingAs, undoFailed, stepResults } = execution
  const has = (...statuses: Undo['status'][]): boolean =>
    Object.values(stepResults).some(({ undo }) => undo && statuses.includes(undo.status))
  return (
    <>
      {closingAs && <Notice tone="warn">It will end as {closingAs}, once it has cleaned up.</Notice>}
      {undoFailed && (
        <Notice tone="bad">
          <strong>An undo failed, so something that it did may still stand.</strong>{' '}
          <Steps execution={execution} statuses={['failed', 'unknown']} />
        </Notice>
      )}
      {has('completed') && (
        <Notice tone="warn">
          Undone: <Steps execution={execution} statuses={['completed']} />
        </Notice>
      )}
      {has('skipped') && (
        <Notice tone="warn">
          Left as they are: <Steps execution={execution} statuses={['skipped']} />
        </Notice>
      )}
    </>
  )
}
