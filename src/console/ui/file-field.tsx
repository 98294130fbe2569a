// A form's file picker, and the data URLs that it gives.
import type { VNode } from 'preact'
import { useId, useRef, useState } from 'preact/hooks'
import { DEFAULT_LIMITS } from '../../kernel/limits.js'
import { messageOf } from '../../kernel/wording.js'
import { toDataUrl } from '../../text/data-url.js'
import { ANY_BYTES, type ChosenFile, type FileRule, whyNotSent, whyNotTaken } from '../../text/file-rules.js'
import { describeFile } from '../../text/files-in-text.js'
import { identity } from '../state/session.js'
import type { WithChildren } from './basics.js'
import { FieldError, problemsAt, useUntilChanged } from './fields.js'

export interface PickedFile extends ChosenFile {
  source: File
}

/** A picker needs a name of its own, since a text field beside it may have the path as its name. */
const pickerName = (path: string): string => `files:${path}`

/** Takes each file's type from its name, since a browser's own types vary: Windows calls a CSV file a spreadsheet. */
async function withTypes(sources: File[]): Promise<PickedFile[]> {
  if (sources.length === 0) return []
  const { default: mime } = await import('mime')
  return sources.map((source) => {
    const { name, size, type } = source
    return { source, name, size, mediaType: mime.getType(name) ?? (type || ANY_BYTES) }
  })
}

/** `others` go in the same request. */
function whyRefused(files: ChosenFile[], rule: FileRule, others: ChosenFile[] = []): string | undefined {
  const bodyBytes = identity.get()?.bodyBytes ?? DEFAULT_LIMITS.bodyBytes
  return whyNotTaken(files, rule) ?? whyNotSent([...others, ...files], bodyBytes)
}

/** Adds the files to `sent`, which holds those of the form's earlier fields. */
export async function filesIn(data: FormData, path: string, rule: FileRule, sent: ChosenFile[]): Promise<string[]> {
  // A picker with nothing chosen gives one file with no name.
  const files = await withTypes((data.getAll(pickerName(path)) as File[]).filter(({ name }) => name !== ''))
  const refusal = whyRefused(files, rule, sent)
  if (refusal) throw new FieldError(path, refusal)
  sent.push(...files)
  return Promise.all(
    files.map(async ({ source, name, mediaType }) => {
      const bytes = await source.arrayBuffer().catch((error: unknown) => {
        throw new FieldError(path, `${name}: Cannot be read, so choose it again. ${messageOf(error)}`)
      })
      return toDataUrl({ mediaType, bytes: new Uint8Array(bytes) })
    }),
  )
}

interface Props extends WithChildren {
  path: string
  label: string
  rule: FileRule
  hint?: string
  error?: Error
}

/** `children` are shown while no file is chosen. */
export function FileField({ path, label, rule, hint, error, children }: Props): VNode {
  const id = useId()
  const input = useRef<HTMLInputElement>(null)
  const [files, setFiles] = useState<ChosenFile[]>([])
  const sent = useUntilChanged(error)
  async function noteChoice(): Promise<void> {
    sent.dismiss()
    setFiles(await withTypes([...(input.current?.files ?? [])]))
  }
  function remove(): void {
    if (input.current) input.current.value = ''
    input.current?.focus()
    void noteChoice()
  }
  const refusal = whyRefused(files, rule)
  const problems = refusal ? [refusal] : problemsAt(path, sent.current)
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <input
        ref={input}
        id={id}
        type="file"
        name={pickerName(path)}
        accept={rule.types.join(',') || undefined}
        multiple={rule.takesSeveral}
        aria-invalid={problems.length > 0}
        aria-describedby={`${id}-notes`}
        onChange={() => void noteChoice()}
      />
      <div id={`${id}-notes`} aria-live="polite">
        {hint && <p class="muted">{hint}</p>}
        {files.length > 0 && (
          <p class="row chosen">
            {files.map((file) => (
              <span class="chip">
                <strong>{file.name}</strong> {describeFile(file)}
              </span>
            ))}
            <button type="button" onClick={remove}>
              Remove
            </button>
          </p>
        )}
        {problems.map((problem) => (
          <p class="problem">{problem}</p>
        ))}
      </div>
      {files.length === 0 && children}
    </div>
  )
}
