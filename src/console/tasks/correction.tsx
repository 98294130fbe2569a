// The box in which an escalated result is corrected, and tried against its gates.
import type { VNode } from 'preact'
import { useRef, useState } from 'preact/hooks'
import type { Output } from '../../client/index.js'
import { toReadable } from '../../kernel/json.js'
import { withUnixLines } from '../../text/plain.js'
import { useAction } from '../state/actions.js'
import { client } from '../state/session.js'
import { Failure, Notice } from '../ui/basics.js'
import { Field, FieldError, jsonIn, problemsAt, textIn } from '../ui/fields.js'
import { Verdict } from '../ui/verdict.js'
import type { Task } from './inbox.js'

/** The corrected result. Undefined if it was left as it is, or is JSON and its box is blank. */
export function correctionIn(data: FormData, { result }: Task): unknown {
  const text = textIn(data, '/result')
  if (!data.has('/result') || text === withUnixLines(toReadable(result))) return undefined
  return typeof result === 'string' ? text : jsonIn(data, '/result')
}

export function Correction({ task, isOpen, error }: { task: Task; isOpen: boolean; error?: Error }): VNode {
  const { taskId, result, correctableStepId } = task
  const action = useAction()
  const button = useRef<HTMLButtonElement>(null)
  const [trial, setTrial] = useState<Output<'tryCorrection'>>()
  const dataNow = (): FormData => new FormData(button.current?.form ?? undefined)

  async function tryIt(): Promise<void> {
    const data = dataNow()
    const [text, correction] = [textIn(data, '/result'), correctionIn(data, task)]
    setTrial(undefined)
    if (correction === undefined && !text.trim()) throw new FieldError('/result', 'There is nothing to try.')
    const tried = await client.tryCorrection({ taskId, result: correction === undefined ? result : correction })
    // A verdict on what has been changed since would mislead.
    if (text === textIn(dataNow(), '/result')) setTrial(tried.data)
  }
  function forget(): void {
    setTrial(undefined)
    action.forget()
  }
  const isInField = problemsAt('/result', action.error).length > 0
  return (
    <div class="correction" onInput={forget}>
      <Field
        path="/result"
        label={`The answer of ${correctableStepId}`}
        hint="Correct it here, or approve it as it is."
        rows={10}
        initial={toReadable(result)}
        isCode={typeof result !== 'string'}
        error={isInField ? action.error : error}
      />
      <div class="row">
        <button
          ref={button}
          type="button"
          disabled={!isOpen}
          aria-busy={action.isBusy}
          onClick={() => action.run(tryIt)}
        >
          Try it against the gates
        </button>
      </div>
      {!isInField && <Failure error={action.error} />}
      {trial && (
        <Notice tone={trial.passed ? 'good' : 'warn'}>
          {trial.passed ? 'This passes every gate.' : 'This does not pass yet.'} Nothing has been sent.
        </Notice>
      )}
      {trial?.evaluations.map((evaluation) => !evaluation.passed && <Verdict of={evaluation} />)}
    </div>
  )
}
