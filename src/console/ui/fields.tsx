// Forms leave what was typed in the page's own elements, so that a refusal loses none of it.
import type { ComponentChildren, VNode } from 'preact'
import { useEffect, useId, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks'
import { type Problem, StepgateError } from '../../client/index.js'
import { isObject, type JsonObject } from '../../kernel/json.js'
import { parseExact } from '../../text/exact-json.js'
import { toEditable } from '../../text/files-in-text.js'
import type { Action } from '../state/requests.js'
import { Failure, type Parent } from './basics.js'
import { Attachments } from './files.js'

/** What is wrong with a field before anything is sent. */
export class FieldError extends Error {
  readonly details: Problem[]

  constructor(path: string, message: string) {
    super(message)
    this.details = [{ path, message }]
  }
}

/** What `error` says of the value at `path`, and of what is inside it. */
export function problemsAt(path: string, error?: Error): string[] {
  const problems = error instanceof StepgateError || error instanceof FieldError ? error.details : []
  return problems.flatMap((each) => {
    if (each.path === path) return each.message
    return each.path.startsWith(`${path}/`) ? `${each.path.slice(path.length + 1)}: ${each.message}` : []
  })
}

export function Form({
  action,
  submit,
  children,
}: Parent & { action: Action; submit: (data: FormData) => Promise<unknown> }): VNode {
  const form = useRef<HTMLFormElement>(null)
  const [isMarked, setIsMarked] = useState(false)
  useLayoutEffect(() => {
    const marked = form.current?.querySelector<HTMLElement>('[aria-invalid=true]')
    marked?.focus()
    setIsMarked(Boolean(marked))
  }, [action.error])
  function onSubmit(event: SubmitEvent): void {
    event.preventDefault()
    const data = new FormData(form.current ?? undefined, event.submitter)
    action.run(() => submit(data))
  }
  return (
    <form ref={form} onSubmit={onSubmit} noValidate aria-busy={action.isBusy}>
      {children}
      <Failure
        error={action.error && isMarked ? new Error('That was not accepted. See the marked field.') : action.error}
      />
    </form>
  )
}

interface FieldProps {
  /** The JSON pointer of its value in the request, which is also its name. */
  path: string
  label: string
  hint?: string
  error?: Error
  initial?: string
  placeholder?: string
  /** Lines of text; or the choices, as values and their labels. */
  rows?: number
  choices?: [string, string][]
  isCode?: boolean
  type?: 'password'
}

export function Field({
  path,
  label,
  hint,
  error,
  initial,
  placeholder,
  rows,
  choices,
  isCode,
  type,
}: FieldProps): VNode {
  const id = useId()
  const select = useRef<HTMLSelectElement>(null)
  useEffect(() => {
    if (select.current) select.current.value = initial ?? ''
  }, [initial])
  const box = useRef<HTMLDivElement>(null)
  const { text: shown, files, restore } = useMemo(() => toEditable(initial ?? ''), [initial])
  // The field shows a label for each file in its text, and the form's data gets the file.
  useLayoutEffect(() => {
    const form = files.size > 0 && !choices ? box.current?.closest('form') : undefined
    const putBack = ({ formData }: FormDataEvent): void => formData.set(path, restore(textIn(formData, path)))
    form?.addEventListener('formdata', putBack)
    return () => form?.removeEventListener('formdata', putBack)
  }, [path, restore])
  const problems = problemsAt(path, error)
  const attributes = {
    id,
    name: path,
    class: isCode ? 'code' : undefined,
    'aria-invalid': problems.length > 0,
    'aria-describedby': `${id}-notes`,
  }
  const control: ComponentChildren = choices ? (
    <select {...attributes} ref={select}>
      {choices.map(([value, text]) => (
        <option value={value}>{text}</option>
      ))}
    </select>
  ) : rows ? (
    <textarea {...attributes} rows={rows} defaultValue={shown} placeholder={placeholder} spellcheck={!isCode} />
  ) : (
    <input
      {...attributes}
      {...(type ? { type } : { type: 'text' as const })}
      defaultValue={shown}
      placeholder={placeholder}
    />
  )
  return (
    <div class="field" ref={box}>
      <label for={id}>{label}</label>
      {control}
      <div id={`${id}-notes`}>
        {hint && <p class="muted">{hint}</p>}
        {problems.map((problem) => (
          <p class="problem">{problem}</p>
        ))}
      </div>
      <Attachments of={[...files.values()].map(({ url }) => url)} />
    </div>
  )
}

export const textIn = (data: FormData, path: string): string =>
  ((data.get(path) as string | null) ?? '').replaceAll('\r\n', '\n')

/** Nothing for a blank field. */
export function jsonIn(data: FormData, path: string, wanted = 'JSON'): unknown {
  const text = textIn(data, path)
  try {
    return text.trim() ? parseExact(text) : undefined
  } catch {
    throw new FieldError(path, `Must be ${wanted}.`)
  }
}

export function objectIn(data: FormData, path: string): JsonObject | undefined {
  const value = jsonIn(data, path, 'a JSON object')
  if (value === undefined || isObject(value)) return value
  throw new FieldError(path, 'Must be a JSON object.')
}
