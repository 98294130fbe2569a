// CSV as spreadsheets save it, with the place of every row.
import type Papa from 'papaparse'
import { onFirstUse } from '../kernel/first-use.js'
import { withUnixLines } from './plain.js'

const papa = onFirstUse<typeof Papa>('papaparse')

export interface CsvRow {
  cells: string[]
  /** As a spreadsheet numbers it. A quoted line break makes `line` the greater. */
  row: number
  line: number
  /** Why it cannot be read. No row follows one that has a slip. */
  slip?: string
}

export const DELIMITERS = [',', ';', '\t', '|']
/** Excel's way to name the delimiter. */
const DELIMITER_LINE = /^"?sep=(.)"?[^\S\n]*(?=\n)/i

const SLIPS: Partial<Record<Papa.ParseError['code'], string>> = {
  MissingQuotes: 'A quote is opened and never closed.',
  InvalidQuotes: 'Text follows a closing quote. Put the whole cell in quotes, and write each quote inside it twice.',
}

/** Goes by the header alone: the library's guess counts the commas in the cells of a file with semicolons too. */
function readHeader(text: string): { delimiter: string; headings: string[] } {
  const header = text.trimStart()
  const readings = DELIMITERS.map((delimiter) => ({
    delimiter,
    headings: papa().parse<string[]>(header, { delimiter, newline: '\n', preview: 1 }).data[0] ?? [],
  }))
  return readings.reduce((best, each) => (each.headings.length > best.headings.length ? each : best))
}

/** Someone who types the header "id, name" does not mean the space as part of any cell. Quoted cells are passed over. */
function withoutPadding(text: string, delimiter: string, headings: string[]): string {
  const isPadded = headings.length > 1 && headings.slice(1).every((heading) => heading.startsWith(' '))
  return isPadded ? text.replace(new RegExp(`(^|[${delimiter}]) *((?:"[^"]*")*)`, 'gm'), '$1$2') : text
}

/** The first `most` rows that are not empty. */
export function readCsv(source: string, most: number): CsvRow[] {
  const whole = withUnixLines(source)
  const [named = '', stated] = DELIMITER_LINE.exec(whole) ?? []
  const table = named ? whole.slice(named.length + 1) : whole
  const header = readHeader(table)
  const text = withoutPadding(table, header.delimiter, header.headings)
  const rows: CsvRow[] = []
  let [row, line, offset] = [1, named ? 2 : 1, 0]
  papa().parse<string[]>(text, {
    delimiter: stated ?? header.delimiter,
    newline: '\n',
    step({ data: cells, errors: [error], meta: { cursor } }, parser) {
      const slip = error && (SLIPS[error.code] ?? `${error.message}.`)
      if (slip ?? cells.some((cell) => cell.trim())) rows.push({ cells, row, line, slip })
      if (slip ?? rows.length === most) parser.abort()
      row++
      for (; offset < cursor; offset++) if (text[offset] === '\n') line++
    },
  })
  return rows
}
