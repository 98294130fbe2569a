import { LONGEST_PAGE } from './list-options.js'
import { printJson } from './terminal.js'

type ReadPage<Row> = (place: {
  per_page: number
  cursor?: string
}) => Promise<{ data: Row[]; pagination: { next_cursor?: string } }>

/** Reads a whole list. With `json` it prints each page's envelope, and otherwise gives all the rows to `printRows`. */
export async function printList<Row>(
  readPage: ReadPage<Row>,
  printRows: (rows: Row[]) => void,
  json = false,
): Promise<void> {
  const rows: Row[] = []
  let cursor: string | undefined
  do {
    const page = await readPage({ per_page: LONGEST_PAGE, cursor })
    if (json) printJson(page)
    else rows.push(...page.data)
    cursor = page.pagination.next_cursor
  } while (cursor)
  if (!json) printRows(rows)
}
