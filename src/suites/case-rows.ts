// Makes a case of each row of a CSV file.
import type { FindDefinition, Remarks } from '../definitions/documents.js'
import type { JsonObject } from '../kernel/json.js'
import { plural, quote } from '../kernel/wording.js'
import { type CsvRow, DELIMITERS, readCsv } from '../text/csv.js'
import { typeCells } from './case-inputs.js'
import { MOST_CASES } from './schema.js'

export interface CasesRead {
  /** `place` begins a complaint about the case. */
  cases: { given: unknown; place: string }[]
  complaints: string[]
  warnings?: string[]
  /** Gives the inputs their types, in place. */
  typeInputs?: (find: FindDefinition) => Promise<Remarks>
}

interface Column {
  goesTo: 'case' | 'metadata' | 'inputs' | 'nowhere'
  name: string
}

const KEYS_OF_AN_EXECUTION = ['id', 'expect']
const KEYS_OF_A_GATE = ['id', 'content', 'passes']
const METADATA = /^metadata\.(.+)$/is
/** A title is read as if it had commas, so a header with another delimiter is one cell. A comma there was quoted. */
const UNUSED_DELIMITER = new RegExp(`[${DELIMITERS.filter((each) => each !== ',').join('')}]`)
const TOTAL = /^\s*(?:(?:grand )?totals?|sum):?\s*$/i
const VERDICTS = new Map(Object.entries({ true: true, yes: true, 1: true, false: false, no: false, 0: false }))

/** Capitals are ignored, or a column `Expect` would become an input, and every case would pass. */
function columnOf(heading: string, keys: string[]): Column {
  const name = heading.trim()
  if (keys.includes(name.toLowerCase())) return { goesTo: 'case', name: name.toLowerCase() }
  const [, inMetadata] = METADATA.exec(name) ?? []
  return inMetadata ? { goesTo: 'metadata', name: inMetadata } : { goesTo: name ? 'inputs' : 'nowhere', name }
}

function whyBadHeader(columns: Column[], isOfGate: boolean): string | undefined {
  const seen = new Set<string>()
  for (const { goesTo, name } of columns) {
    if (goesTo === 'nowhere') continue
    if (seen.has(`${goesTo}.${name}`)) return `Two columns are named ${quote(name)}. Keep one.`
    if (isOfGate && goesTo === 'inputs')
      return `A gate's cases have the columns "id", "content", "passes" and "metadata.NAME", not ${quote(name)}.`
    seen.add(`${goesTo}.${name}`)
  }
  return undefined
}

const widthOf = (columns: Column[]): number => columns.findLastIndex(({ goesTo }) => goesTo !== 'nowhere') + 1

/**
 * Finds the real header under a title, which would otherwise be read as the columns' names. One key in a row that fits
 * the columns leaves a doubt, since "id" is also the code of a language.
 */
function findLateHeader(
  columns: Column[],
  rows: CsvRow[],
  keys: string[],
): { row: CsvRow; isSure: boolean } | undefined {
  if (columns.some(({ goesTo }) => goesTo === 'case')) return undefined
  const found = rows.slice(0, 5).flatMap((row) => {
    const names = row.cells.length > 1 ? row.cells : row.cells.flatMap((cell) => cell.split(UNUSED_DELIMITER))
    const named = keys.filter((key) => names.some((name) => name.trim() === key))
    const isWider = names.slice(widthOf(columns)).some((name) => name.trim())
    return names.length > 1 && named.length > 0 ? { row, isSure: isWider || named.length > 1 } : []
  })
  return found.find(({ isSure }) => isSure) ?? found[0]
}

function whyBadRow({ cells }: CsvRow, header: CsvRow, columns: Column[]): string | undefined {
  const stray = cells.find((cell, index) => cell.trim() && (columns[index]?.goesTo ?? 'nowhere') === 'nowhere')
  if (stray !== undefined)
    return `The cell ${quote(stray)} is under no heading. Name its column in row ${header.row}, or put quotes around a cell that holds the delimiter.`
  const width = widthOf(columns)
  if (cells.length < width) return `It has ${plural(cells.length, 'cell')}, and the header has ${width}.`
  const isHeader = width > 1 && header.cells.every((heading, index) => heading === cells[index])
  return isHeader ? 'It repeats the header. Remove it.' : undefined
}

/** Reads a number as a spreadsheet writes it, with a decimal point or a decimal comma. A blank is 0. */
const numberIn = (cell = ''): number => Number(cell.replace(',', '.'))

/** Whether each figure of `last` is the sum or the count of the rows above. A case may well be named "sum". */
function addsUp(last: CsvRow, above: CsvRow[]): boolean {
  const figures = [...last.cells.entries()].filter(([column, cell]) => column > 0 && cell.trim())
  const isTotal = ([column, cell]: [number, string]): boolean => {
    const sum = above.reduce((all, { cells }) => all + numberIn(cells[column]), 0)
    return numberIn(cell) === above.length || Math.abs(numberIn(cell) - sum) < 0.005
  }
  return above.length > 1 && figures.length > 0 && figures.every(isTotal)
}

/** Takes a spreadsheet's row of totals off the end of `rows`. Gives a warning if it did, or is in doubt. */
function removeTotals(rows: CsvRow[], placeOf: (row: CsvRow) => string): string[] {
  const last = rows.at(-1)
  if (!last || !TOTAL.test(last.cells[0] ?? '')) return []
  if (addsUp(last, rows.slice(0, -1))) {
    rows.pop()
    return [`${placeOf(last)} Warning: This row of totals is left out.`]
  }
  const doubt = `${placeOf(last)} Warning: This looks like a row of totals, and is read as a case.`
  return last.cells.includes('') ? [doubt] : []
}

function caseOf({ cells }: CsvRow, columns: Column[], isOfGate: boolean): JsonObject {
  const cellsFor = (target: Column['goesTo']): Record<string, string> =>
    Object.fromEntries(columns.flatMap(({ goesTo, name }, at) => (goesTo === target ? [[name, cells[at] ?? '']] : [])))
  const { id = '', expect = '', content, passes = '' } = cellsFor('case')
  const verdict = passes.trim()
  return {
    ...(id.trim() && { id: id.trim() }),
    ...(!isOfGate && { inputs: cellsFor('inputs') }),
    ...(columns.some(({ goesTo }) => goesTo === 'metadata') && { metadata: cellsFor('metadata') }),
    ...(expect.trim() && { expect: expect.trim() }),
    ...(content !== undefined && { content }),
    ...(verdict && { passes: VERDICTS.get(verdict.toLowerCase()) ?? verdict }),
  }
}

export function readCaseRows(text: string, path: string, suite: JsonObject): CasesRead {
  const placeOf = ({ line, row }: CsvRow): string => `${path}:${line}: Row ${row}:`
  const refuse = (row: CsvRow, message: string): CasesRead => ({
    cases: [],
    complaints: [`${placeOf(row)} ${message}`],
  })
  // The header, and one case more than is allowed.
  const [header, ...rows] = readCsv(text, MOST_CASES + 2)
  if (!header) return { cases: [], complaints: [] }
  const isOfGate = suite.gateId !== undefined
  const keys = isOfGate ? KEYS_OF_A_GATE : KEYS_OF_AN_EXECUTION
  const columns = header.cells.map((heading) => columnOf(heading, keys))
  const lateHeader = findLateHeader(columns, rows, keys)
  if (lateHeader?.isSure)
    return refuse(lateHeader.row, 'This looks like the header, which must come first. Remove the rows above.')
  const flaw = header.slip ?? whyBadHeader(columns, isOfGate)
  if (flaw) return refuse(header, flaw)

  const warnings = removeTotals(rows, placeOf)
  if (lateHeader) warnings.push(`${placeOf(lateHeader.row)} Warning: This may be the header, and is read as a case.`)
  const complaints = rows.flatMap((row) => {
    const message = row.slip ?? whyBadRow(row, header, columns)
    return message ? `${placeOf(row)} ${message}` : []
  })
  if (complaints.length > 0) return { cases: [], complaints }
  const cases = rows.map((row) => ({ given: caseOf(row, columns, isOfGate), place: placeOf(row) }))
  const names = columns.filter(({ goesTo }) => goesTo === 'inputs').map(({ name }) => name)
  const typeInputs: CasesRead['typeInputs'] = (find) => typeCells({ suite, names, place: placeOf(header), cases }, find)
  return { cases, complaints, warnings, typeInputs: names.length > 0 ? typeInputs : undefined }
}
