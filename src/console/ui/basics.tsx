import { type ComponentChildren, toChildArray, type VNode } from 'preact'
import { useEffect, useMemo, useState } from 'preact/hooks'
import { toReadable } from '../../kernel/json.js'
import { type FoundFile, splitAtFiles } from '../../text/files-in-text.js'
import { Unconfirmed } from '../state/actions.js'
import { isTransient, type Query } from '../state/requests.js'
import { Pieces, save, WithFiles } from './files.js'
import { ago, count, moment } from './format.js'

export interface WithChildren {
  children?: ComponentChildren
}

const MARKS: Record<string, [sign: string, tone: string]> = {
  completed: ['✓', 'good'],
  passed: ['✓', 'good'],
  healthy: ['✓', 'good'],
  failed: ['✕', 'bad'],
  unhealthy: ['✕', 'bad'],
  error: ['✕', 'bad'],
  rejected: ['✕', 'bad'],
  expired: ['!', 'warn'],
  corrected: ['✎', 'warn'],
  edited: ['✎', 'warn'],
  retrying: ['↻', 'warn'],
  undone: ['↶', 'quiet'],
  kept: ['=', 'quiet'],
  cached: ['≡', 'good'],
  running: ['▸', 'busy'],
  waiting: ['?', 'warn'],
  paused: ['‖', 'warn'],
  queued: ['…', 'quiet'],
  held: ['…', 'warn'],
  degraded: ['!', 'warn'],
  warning: ['!', 'warn'],
  cancelled: ['⊘', 'quiet'],
  skipped: ['–', 'quiet'],
}
export const markOf = (status: string): [sign: string, tone: string] => MARKS[status] ?? ['○', 'quiet']

/** `children` take the place of the status's own word. */
export function Status({ of, children }: WithChildren & { of: string }): VNode {
  const [sign, tone] = markOf(of)
  return (
    <span class={`status ${tone}`}>
      <span aria-hidden="true">{sign}</span> {children ?? of}
    </span>
  )
}

export function Heading({
  title,
  above,
  children,
}: WithChildren & { title: string; above?: ComponentChildren }): VNode {
  useEffect(() => void (document.title = `${title} · Stepgate`), [title])
  return (
    <header class="heading">
      <div>
        {above && <p class="above">{above}</p>}
        <h1>{title}</h1>
      </div>
      <div class="row">{children}</div>
    </header>
  )
}

export function Card({
  title,
  aside,
  children,
}: WithChildren & { title?: ComponentChildren; aside?: ComponentChildren }): VNode {
  return (
    <section class="card">
      {title && (
        <header>
          <h2>{title}</h2>
          <div class="row">{aside}</div>
        </header>
      )}
      {children}
    </section>
  )
}

/** One term and its value, in a `dl`. */
export const Fact = ({ name, children }: WithChildren & { name: string }): VNode => (
  <div>
    <dt>{name}</dt>
    <dd>{children}</dd>
  </div>
)

export function Notice({ tone, children }: WithChildren & { tone: 'good' | 'bad' | 'warn' }): VNode {
  return (
    <div class={`notice ${tone}`} role={tone === 'bad' ? 'alert' : 'status'}>
      {toChildArray(children).map((child) => (typeof child === 'string' ? <WithFiles text={child} /> : child))}
    </div>
  )
}

export const Failure = ({ error }: { error?: Error }): VNode | null =>
  error ? <Notice tone={error instanceof Unconfirmed ? 'warn' : 'bad'}>{error.message}</Notice> : null
export const Warnings = ({ of = [] }: { of?: string[] }): VNode => (
  <>
    {of.map((warning) => (
      <Notice tone="warn">{warning}</Notice>
    ))}
  </>
)
export const Empty = ({ children }: WithChildren): VNode => <p class="empty">{children}</p>
export const When = ({ time }: { time: string }): VNode => (
  <time dateTime={time} title={moment(time)}>
    {ago(time)}
  </time>
)

export function Loaded<Value>({
  query,
  children,
}: {
  query: Query<Value>
  children: (value: Value) => ComponentChildren
}): VNode {
  const error = isTransient(query.error) ? undefined : query.error
  if (query.value !== undefined)
    return (
      <>
        {error && <Notice tone="warn">This may be out of date. {error.message}</Notice>}
        {children(query.value)}
      </>
    )
  return error ? (
    <Failure error={error} />
  ) : (
    <p class="empty" aria-busy="true">
      Loading…
    </p>
  )
}

const SHOWN_AT_ONCE = 20_000
/** A file counts as this many characters, whatever its size. */
const FILE_LENGTH = 400

type Piece = string | FoundFile
const lengthOf = (piece: Piece): number => (typeof piece === 'string' ? piece.length : FILE_LENGTH)

function startOf(pieces: Piece[], length: number): Piece[] {
  const start: Piece[] = []
  let left = length
  for (const piece of pieces) {
    if (left <= 0) break
    start.push(typeof piece === 'string' ? piece.slice(0, left) : piece)
    left -= lengthOf(piece)
  }
  return start
}

/** Laying out a megabyte would freeze the page, so a long text is shown in stretches, and can be saved whole. */
export function Text({ value }: { value: unknown }): VNode {
  const [length, setLength] = useState(SHOWN_AT_ONCE)
  const pieces = useMemo(() => splitAtFiles(toReadable(value)), [value])
  const total = pieces.reduce((sum, piece) => sum + lengthOf(piece), 0)
  const isProse = typeof value === 'string'
  return (
    <>
      <pre class={isProse ? 'prose' : ''} tabIndex={0}>
        {total > 0 ? <Pieces of={startOf(pieces, length)} /> : ' '}
      </pre>
      {total > length && (
        <p class="row muted">
          {count(length)} of {count(total)} characters
          <button type="button" onClick={() => setLength(length + 5 * SHOWN_AT_ONCE)}>
            Show more
          </button>
          <button type="button" onClick={() => save(toReadable(value), isProse ? 'text.txt' : 'value.json')}>
            Save all
          </button>
        </p>
      )}
    </>
  )
}

export function Table({ columns, children }: WithChildren & { columns: string[] }): VNode {
  return (
    <div class="scrolls" tabIndex={0}>
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column}>{column}</th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  )
}

export function Tabs({
  label,
  tabs,
}: {
  label: string
  tabs: [name: string, href: string, isCurrent: boolean][]
}): VNode {
  return (
    <nav class="tabs" aria-label={label}>
      {tabs.map(([name, href, isCurrent]) => (
        <a key={name} href={href} aria-current={isCurrent ? 'page' : undefined}>
          {name}
        </a>
      ))}
    </nav>
  )
}
