import Type, { type Static } from 'typebox'
import { invalid } from './errors.js'
import { Strict } from './shapes.js'

const DEFAULT_PER_PAGE = 20

export const PAGE_QUERY = {
  page: Type.Optional(Type.Integer({ minimum: 1, maximum: 1e9, description: 'Counted from 1.' })),
  per_page: Type.Optional(Type.Integer({ minimum: 1, maximum: 200, description: '20 by default.' })),
  cursor: Type.Optional(Type.String({ description: 'The `next_cursor` of the page before, in place of `page`.' })),
}
export const PageQuery = Strict(PAGE_QUERY)
export type PageQuery = Static<typeof PageQuery>

export const Pagination = Strict({
  page: Type.Integer(),
  per_page: Type.Integer(),
  total: Type.Integer(),
  total_pages: Type.Integer(),
  has_next: Type.Boolean(),
  has_prev: Type.Boolean(),
  next_cursor: Type.Optional(Type.String()),
})
export type Pagination = Static<typeof Pagination>

export interface Page<Row> {
  rows: Row[]
  pagination: Pagination
}

/** The rows that a store is asked for. */
export interface Window<Key> {
  /** The sort key of the last row already seen. */
  after?: Key
  offset: number
  limit: number
}

export interface Slice<Row> {
  rows: Row[]
  total: number
}

type SortKey = string | number
interface Listing<Row, Key extends SortKey> {
  keyType: Key extends string ? 'string' : 'number'
  keyOf: (row: Row) => Key
  read: (window: Window<Key>) => Promise<Slice<Row>> | Slice<Row>
}

interface Cursor {
  page: number
  perPage: number
  after: string
}

function readCursor(cursor: string, keyType: string): Cursor {
  const form = /^([1-9]\d{0,9}):([1-9]\d?|1\d\d|200):([\w.-]+)$/.exec(Buffer.from(cursor, 'base64url').toString())
  const [, page, perPage, after] = form ?? []
  if (after === undefined || (keyType === 'number' && !/^\d{1,9}$/.test(after))) {
    throw invalid([{ path: '/cursor', message: 'Not a cursor of this list. Send `pagination.next_cursor` unchanged.' }])
  }
  return { page: Number(page), perPage: Number(perPage), after }
}

/** A cursor holds the last row's sort key, not an offset, so rows added meanwhile shift nothing. */
export async function paginate<Row, Key extends SortKey>(
  query: PageQuery,
  listing: Listing<Row, Key>,
): Promise<Page<Row>> {
  if (query.cursor !== undefined && query.page !== undefined) {
    throw invalid([{ path: '/cursor', message: 'Send either `page` or `cursor`, not both.' }])
  }
  const cursor = query.cursor === undefined ? undefined : readCursor(query.cursor, listing.keyType)
  const page = cursor?.page ?? query.page ?? 1
  const perPage = query.per_page ?? cursor?.perPage ?? DEFAULT_PER_PAGE
  const after = cursor && ((listing.keyType === 'number' ? Number(cursor.after) : cursor.after) as Key)

  const slice = await listing.read({ after, offset: cursor ? 0 : (page - 1) * perPage, limit: perPage + 1 })
  const rows = slice.rows.slice(0, perPage)
  const last = slice.rows.length > perPage ? rows.at(-1) : undefined
  const nextCursor = last && Buffer.from(`${page + 1}:${perPage}:${listing.keyOf(last)}`).toString('base64url')
  const pagination: Pagination = {
    page,
    per_page: perPage,
    total: slice.total,
    total_pages: Math.ceil(slice.total / perPage),
    has_next: last !== undefined,
    has_prev: page > 1,
    ...(nextCursor && { next_cursor: nextCursor }),
  }
  return { rows, pagination }
}

/** For a list that is read by position: `read` gives the rows from `start` up to `end`, as `slice` does. */
export async function paginateByPosition<Row>(
  query: PageQuery,
  read: (start: number, end: number) => Promise<Slice<Row>> | Slice<Row>,
): Promise<Page<Row>> {
  const { rows, pagination } = await paginate<{ row: Row; position: number }, number>(query, {
    keyType: 'number',
    keyOf: ({ position }) => position,
    async read({ after = 0, offset, limit }) {
      const start = after + offset
      const slice = await read(start, start + limit)
      return { rows: slice.rows.map((row, index) => ({ row, position: start + index + 1 })), total: slice.total }
    },
  })
  return { rows: rows.map(({ row }) => row), pagination }
}

/** For rows that are all at hand. */
export function paginateAll<Row>(query: PageQuery, rows: Row[]): Promise<Page<Row>> {
  return paginateByPosition(query, (start, end) => ({ rows: rows.slice(start, end), total: rows.length }))
}
