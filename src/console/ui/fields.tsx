// A field shows what was typed into it, and until then its `initial`, which may change.
import { type ComponentChildren, createContext, type VNode } from 'preact'
import { useContext, useId, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks'
import { type Problem, StepgateError } from '../../client/index.js'
import { isObject, type JsonObject } from '../../kernel/json.js'
import { parseExact } from '../../text/exact-json.js'
import { toEditable } from '../../text/files-in-text.js'
import type { Action } from '../state/actions.js'
import { dropDrafts, hasDrafts, useDraft } from '../state/drafts.js'
import { Failure, type WithChildren } from './basics.js'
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

/** What the names of a form's drafts begin with. */
const DraftPrefix = createContext<string | undefined>(undefined)

interface FormProps extends WithChildren {
  action: Action
  submit: (data: FormData) => Promise<unknown>
  /** The name under which its fields are kept, until it has been sent. With `isKept`, also after that. */
  draft?: string
  isKept?: boolean
}

export function Form({ action, submit, draft, isKept, children }: FormProps): VNode {
  const form = useRef<HTMLFormElement>(null)
  const prefix = draft === undefined ? undefined : `${draft} `
  const [isRestored, setIsRestored] = useState(() => !isKept && prefix !== undefined && hasDrafts(prefix))
  const [isMarked, setIsMarked] = useState(false)
  const error = useUntilChanged(action.error)
  useLayoutEffect(() => {
    const marked = form.current?.querySelector<HTMLElement>('[aria-invalid=true]')
    marked?.focus()
    if (action.error && !marked) form.current?.lastElementChild?.scrollIntoView({ block: 'nearest' })
    setIsMarked(Boolean(marked))
  }, [action.error])
  function discard(): void {
    if (prefix !== undefined && !isKept) dropDrafts(prefix)
    setIsRestored(false)
  }
  function onSubmit(event: SubmitEvent): void {
    event.preventDefault()
    const data = new FormData(form.current ?? undefined, event.submitter)
    action.run(() => submit(data).then(discard))
  }
  return (
    <form ref={form} onSubmit={onSubmit} onInput={error.dismiss} noValidate aria-busy={action.isBusy}>
      <DraftPrefix.Provider value={prefix}>{children}</DraftPrefix.Provider>
      {isRestored && <RestoredDraft discard={discard} />}
      <Failure error={error.current && isMarked ? NOT_ACCEPTED : error.current} />
    </form>
  )
}

export function RestoredDraft({ discard }: { discard: () => void }): VNode {
  return (
    <p class="row muted">
      This is your unsent draft.
      <button type="button" onClick={discard}>
        Discard the draft
      </button>
    </p>
  )
}

const NOT_ACCEPTED = new Error('That was not accepted. See the marked field.')

/** An error is about what was sent, so it is no longer shown once that has been changed. */
export function useUntilChanged(error: Error | undefined): { current?: Error; dismiss: () => void } {
  const [dismissed, setDismissed] = useState<Error>()
  return { current: error === dismissed ? undefined : error, dismiss: () => setDismissed(error) }
}

interface FieldProps {
  /** The JSON pointer of its value in the request, which is also its name. */
  path: string
  label: string
  hint?: string
  error?: Error
  initial?: string
  placeholder?: string
  /** Makes it a text area of this height. */
  rows?: number
  /** Makes it a menu of these values, each with its label. */
  choices?: [string, string][]
  isCode?: boolean
  type?: 'password' | 'datetime-local'
  suggestions?: string[]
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
  suggestions,
}: FieldProps): VNode {
  const id = useId()
  const prefix = useContext(DraftPrefix)
  const [drafted, local] = [useDraft<string>(`${prefix}${path}`), useState<string>()]
  const [typed, setTyped] = prefix === undefined ? local : drafted
  const refusal = useUntilChanged(error)
  const box = useRef<HTMLDivElement>(null)
  const { text: shown, files, restore } = useMemo(() => toEditable(initial ?? ''), [initial])
  // The field shows a label for each file in its text, and the form's data gets the file.
  useLayoutEffect(() => {
    const form = files.size > 0 && !choices ? box.current?.closest('form') : undefined
    const putBack = ({ formData }: FormDataEvent): void => formData.set(path, restore(textIn(formData, path)))
    form?.addEventListener('formdata', putBack)
    return () => form?.removeEventListener('formdata', putBack)
  }, [path, restore])
  const problems = problemsAt(path, refusal.current)
  const attributes = {
    id,
    value: typed ?? (choices ? (initial ?? '') : shown),
    onInput({ currentTarget }: { currentTarget: { value: string } }) {
      setTyped(currentTarget.value)
      refusal.dismiss()
    },
    name: path,
    class: isCode ? 'code' : undefined,
    'aria-invalid': problems.length > 0,
    'aria-describedby': `${id}-notes`,
  }
  const control: ComponentChildren = choices ? (
    <select {...attributes}>
      {choices.map(([value, text]) => (
        <option value={value}>{text}</option>
      ))}
    </select>
  ) : rows || /[\r\n]/.test(shown) ? (
    <textarea {...attributes} rows={rows ?? 2} placeholder={placeholder} spellcheck={!isCode} />
  ) : (
    <input
      {...attributes}
      {...(type ? { type } : { type: 'text' as const, list: suggestions && `${id}-suggestions` })}
      placeholder={placeholder}
    />
  )
  return (
    <div class="field" ref={box}>
      <label for={id}>{label}</label>
      {control}
      {suggestions && (
        <datalist id={`${id}-suggestions`}>
          {[...new Set(suggestions)].map((value) => (
            <option key={value} value={value} />
          ))}
        </datalist>
      )}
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

/** Parses a field as JSON. A blank field gives undefined. */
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
