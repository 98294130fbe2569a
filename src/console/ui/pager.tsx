import type { ComponentChildren, VNode } from 'preact'
import { useEffect, useRef } from 'preact/hooks'
import type { Pagination } from '../../client/index.js'
import type { Query } from '../state/requests.js'
import { withQuery } from '../state/router.js'
import { Empty, Loaded, type WithChildren } from './basics.js'
import { count } from './format.js'

/** A pager is drawn anew with each page, so the link that was used is remembered here, and given the focus again. */
let lastUsed: { name: string; rel: string } | undefined

interface Props {
  of: Pagination
  /** The page's parameter in the address. */
  name?: string
}

export function Pager({ of: { page, total, total_pages, has_next, has_prev }, name = 'page' }: Props): VNode | null {
  const row = useRef<HTMLParagraphElement>(null)
  useEffect(() => {
    if (lastUsed?.name !== name) return
    const links = [...(row.current?.querySelectorAll('a') ?? [])]
    ;(links.find(({ rel }) => rel === lastUsed?.rel) ?? links[0])?.focus()
    lastUsed = undefined
  }, [page])
  if ((!has_next && !has_prev) || page > total_pages) return null
  const link = (rel: string, text: string, to: number): VNode => (
    <a class="button" rel={rel} href={withQuery({ [name]: to })} onClick={() => (lastUsed = { name, rel })}>
      {text}
    </a>
  )
  return (
    <p class="row pager" ref={row}>
      <span class="muted">
        Page {count(page)} of {count(total_pages)}, {count(total)} in all
      </span>
      {has_prev && link('prev', 'Previous', page - 1)}
      {has_next && link('next', 'Next', page + 1)}
    </p>
  )
}

/** For a page with no rows. `children` say that the whole list is empty, which a page past its end does not mean. */
export function NoRows({ of: { total, total_pages }, name = 'page', children }: Props & WithChildren): VNode {
  if (total === 0) return <Empty>{children}</Empty>
  return (
    <Empty>
      This page is past the end. <a href={withQuery({ [name]: total_pages })}>Go to the last page</a>
    </Empty>
  )
}

interface PagedProps<Row> extends Pick<Props, 'name'> {
  query: Query<{ data: Row[]; pagination: Pagination }>
  /** What to say when the whole list is empty. */
  empty?: ComponentChildren
  children: (rows: Row[]) => ComponentChildren
}

/** One page of a list, with its pager. */
export function Paged<Row>({ query, name, empty, children }: PagedProps<Row>): VNode {
  return (
    <Loaded query={query}>
      {({ data, pagination }) => (
        <>
          {data.length > 0 ? (
            children(data)
          ) : (
            <NoRows of={pagination} name={name}>
              {empty}
            </NoRows>
          )}
          <Pager of={pagination} name={name} />
        </>
      )}
    </Loaded>
  )
}

export const pageIn = (query: URLSearchParams, name = 'page'): number =>
  Math.max(Math.trunc(Number(query.get(name))) || 1, 1)
