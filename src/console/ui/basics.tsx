import type { ComponentChildren, VNode } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import type { Pagination } from '../../client/index.js'
import { toReadable } from '../../kernel/json.js'
import type { Query } from '../state/requests.js'
import { withQuery } from '../state/router.js'
import { ago, count, moment } from './format.js'

export interface Parent {
  children?: ComponentChildren
}

const MARKS: Record<string, [sign: string, tone: string]> = {
  completed: ['✓', 'good'],
  passed: ['✓', 'good'],
  healthy: ['✓', 'good'],
  failed: ['✕', 'bad'],
  unhealthy: ['✕', 'bad'],
  error: ['✕', 'bad'],
  running: ['▸', 'busy'],
  waiting: ['?', 'warn'],
  paused: ['‖', 'warn'],
  held: ['…', 'warn'],
  degraded: ['!', 'warn'],
  warning: ['!', 'warn'],
  cancelled: ['⊘', 'quiet'],
  skipped: ['–', 'quiet'],
}
export const markOf = (status: string): [sign: string, tone: string] => MARKS[status] ?? ['○', 'quiet']

export function Status({ of }: { of: string }): VNode {
  const [sign, tone] = markOf(of)
  return (
    <span class={`status ${tone}`}>
      <span aria-hidden="true">{sign}</span> {of}
    </span>
  )
}

export function Heading({ title, above, children }: Parent & { title: string; above?: ComponentChildren }): VNode {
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
}: Parent & { title?: ComponentChildren; aside?: ComponentChildren }): VNode {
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

export function Notice({ tone, children }: Parent & { tone: 'good' | 'bad' | 'warn' }): VNode {
  return (
    <div class={`notice ${tone}`} role={tone === 'bad' ? 'alert' : 'status'}>
      {children}
    </div>
  )
}

export const Failure = ({ error }: { error?: Error }): VNode | null =>
  error ? <Notice tone="bad">{error.message}</Notice> : null
export const Empty = ({ children }: Parent): VNode => <p class="empty">{children}</p>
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
  if (query.value !== undefined) return <>{children(query.value)}</>
  return query.error ? (
    <Failure error={query.error} />
  ) : (
    <p class="empty" aria-busy="true">
      Loading…
    </p>
  )
}

const SHOWN_AT_ONCE = 20_000

/** Laying out a megabyte would freeze the page, so a long text is shown in stretches, and can be saved whole. */
export function Text({ value }: { value: unknown }): VNode {
  const [length, setLength] = useState(SHOWN_AT_ONCE)
  const text = toReadable(value)
  function save(): void {
    const href = URL.createObjectURL(new Blob([text], { type: 'text/plain' }))
    Object.assign(document.createElement('a'), {
      href,
      download: typeof value === 'string' ? 'text.txt' : 'value.json',
    }).click()
    URL.revokeObjectURL(href)
  }
  return (
    <>
      <pre class={typeof value === 'string' ? 'prose' : ''} tabIndex={0}>
        {text.slice(0, length) || ' '}
      </pre>
      {text.length > length && (
        <p class="row muted">
          {count(length)} of {count(text.length)} characters
          <button type="button" onClick={() => setLength(length + 5 * SHOWN_AT_ONCE)}>
            Show more
          </button>
          <button type="button" onClick={save}>
            Save all
          </button>
        </p>
      )}
    </>
  )
}

export function Table({ columns, children }: Parent & { columns: string[] }): VNode {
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

/** `name` is the page's parameter in the address. */
export function Pager({
  of: { page, total, total_pages, has_next, has_prev },
  name = 'page',
}: {
  of: Pagination
  name?: string
}): VNode | null {
  if (!has_next && !has_prev) return null
  return (
    <p class="row pager">
      <span class="muted">
        Page {count(page)} of {count(total_pages)}, {count(total)} in all
      </span>
      {has_prev && (
        <a class="button" href={withQuery({ [name]: page - 1 })}>
          Previous
        </a>
      )}
      {has_next && (
        <a class="button" href={withQuery({ [name]: page + 1 })}>
          Next
        </a>
      )}
    </p>
  )
}

export const pageIn = (query: URLSearchParams, name = 'page'): number => Number(query.get(name)) || 1
