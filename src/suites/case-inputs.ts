// Gives the cells of a CSV file the types that the tested workflow or prompt declares for its inputs.
import type { FindDefinition, Remarks } from '../definitions/documents.js'
import { KIND_LABELS, type Mention, parseReference } from '../definitions/references.js'
import type { JsonObject } from '../kernel/json.js'
import { nearest, quote } from '../kernel/wording.js'
import type { PromptDefinition } from '../prompts/schema.js'
import { workflowOf } from '../prompts/to-workflow.js'
import { parseJson } from '../text/plain.js'
import { fieldsOf, type SchemaField, WANTED } from '../text/schema-fields.js'
import type { WorkflowDefinition } from '../workflows/schema.js'
import { subjectsOf } from './inspect.js'
import type { SuiteDefinition } from './schema.js'

/** Headings that are written like `metadata.NAME`, but that a CSV file does not have. */
const KEY_OF_A_CASE = /^(files|mocks)\./i

interface Table {
  suite: JsonObject
  /** The names of the columns that are inputs. */
  names: string[]
  /** Begins a remark about the header. */
  place: string
  cases: { given: JsonObject; place: string }[]
}

/** The inputs that the tested workflow or prompt declares, or nothing when it cannot be found. */
async function fieldsOfSubject(subject: Mention, find: FindDefinition): Promise<SchemaField[] | undefined> {
  const named = parseReference(subject.reference)
  const found = await find(subject.kind, named.id, named.revision)
  if (found === undefined) return undefined
  if (subject.kind === 'workflow') return fieldsOf((found as WorkflowDefinition).inputSchema)
  const definition = found as PromptDefinition
  const { id, arguments: declared = [], executionMode = 'auto' } = definition
  const runsAs = workflowOf({ id, revision: 0, definition }, executionMode)
  const inherited =
    typeof runsAs === 'string' ? await fieldsOfSubject({ kind: 'workflow', reference: runsAs }, find) : []
  const own = fieldsOf({ properties: Object.fromEntries(declared.map((each) => [each.name, each])) })
  return [...own, ...(inherited ?? [])]
}

/** Reads a cell as `--input` would, and also TRUE and FALSE. Gives nothing when the field cannot take it. */
function valueOf({ takes, choices }: SchemaField, cell: string): { value: unknown } | undefined {
  if (takes === 'text' || choices.includes(cell)) return { value: cell }
  const typed = cell.trim()
  if (choices.includes(typed)) return { value: typed }
  return parseJson(/^(?:true|false)$/i.test(typed) ? typed.toLowerCase() : typed)
}

function wantedBy({ takes, choices }: SchemaField): string {
  return takes === 'choice' ? `one of ${choices.map((each) => JSON.stringify(each)).join(', ')}` : WANTED[takes]
}

/** A column that is not declared is an input all the same, and what was meant would silently be missing. */
function findMistakenColumns(names: string[], declared: string[], place: string): string[] {
  const notGiven = declared.filter((name) => !names.includes(name))
  return names.flatMap((name) => {
    if (declared.includes(name)) return []
    const [, key] = KEY_OF_A_CASE.exec(name) ?? []
    if (key)
      return `${place} Warning: The column ${quote(name)} is read as an input of that name. A case's \`${key.toLowerCase()}\` can be given in the suite's own file or in a .jsonl file.`
    const meant = /^inputs\.(.+)$/is.exec(name)?.[1] ?? nearest(name, notGiven)
    return meant ? `${place} Warning: No input ${quote(name)} is declared. Did you mean ${quote(meant)}?` : []
  })
}

/** The input that each heading stands for: its own name, or else a declared one that differs only in capitals. */
function inputNamesOf(headings: string[], declared: string[]): Map<string, string> {
  const free = new Map(declared.filter((name) => !headings.includes(name)).map((name) => [name.toLowerCase(), name]))
  return new Map(
    headings.map((heading) => {
      const meant = declared.includes(heading) ? undefined : free.get(heading.toLowerCase())
      if (meant) free.delete(heading.toLowerCase())
      return [heading, meant ?? heading]
    }),
  )
}

export async function typeCells(table: Table, find: FindDefinition): Promise<Remarks> {
  const [subject] = subjectsOf(table.suite as SuiteDefinition)
  if (!subject) return { complaints: [], warnings: [] }
  const declared = await fieldsOfSubject(subject, find)
  if (!declared) {
    const unknown = `the ${KIND_LABELS[subject.kind]} ${quote(subject.reference)}`
    return { complaints: [], warnings: [`${table.place} Warning: Without ${unknown}, every input stays text.`] }
  }

  const fields = new Map(declared.map((field) => [field.name, field]))
  const names = inputNamesOf(table.names, [...fields.keys()])
  const complaints: string[] = []
  for (const { given, place } of table.cases) {
    const typed = Object.entries(given.inputs as Record<string, string>).flatMap(([heading, cell]) => {
      const name = names.get(heading) ?? heading
      const field = fields.get(name)
      if (!field) return [[name, cell]]
      if (!cell.trim() && (field.takes !== 'text' || field.default !== undefined)) return []
      const found = valueOf(field, cell)
      if (!found) complaints.push(`${place} ${quote(name)} must be ${wantedBy(field)}, not ${quote(cell)}.`)
      return [[name, found?.value ?? null]]
    })
    given.inputs = Object.fromEntries(typed)
  }
  return { complaints, warnings: findMistakenColumns([...names.values()], [...fields.keys()], table.place) }
}
