import type { Revision } from '../definitions/references.js'
import { describeProblem, MOST_PROBLEMS, type Problem, under } from '../kernel/errors.js'
import { isObject, type JsonObject, own, toPointer } from '../kernel/json.js'
import { quote, suggest } from '../kernel/wording.js'
import { hydrateTemplate } from '../template-runner/index.js'
import { checkAgainst } from '../text/json-schema.js'
import { countCodePoints } from '../text/plain.js'
import { countTokens } from '../text/tokens.js'
import { fieldSchema, placeholderOf } from './fields.js'
import type { Field, FieldValidation, GenerateOptions, ResponseSchema, TemplateResponse } from './schema.js'

function measuresOf({ properties = {}, validation = {} }: Field, value: unknown): Omit<FieldValidation, 'valid'> {
  if (typeof value === 'string') return { length: countCodePoints(value) }
  if (Array.isArray(value)) return { count: value.length }
  if (isObject(value)) return { complete: Object.keys(properties).every((key) => Object.hasOwn(value, key)) }
  if (typeof value !== 'number') return {}
  const { minimum, maximum, exclusiveMinimum, exclusiveMaximum } = validation
  // A bound that is not given becomes NaN, which nothing is beyond.
  const isOut =
    value < Number(minimum) ||
    value > Number(maximum) ||
    value <= Number(exclusiveMinimum) ||
    value >= Number(exclusiveMaximum)
  return { range: isOut ? 'out_of_bounds' : 'within_bounds' }
}

interface Checked {
  name: string
  /** With paths that start at the field. */
  problems: Problem[]
  measures?: Omit<FieldValidation, 'valid'>
}

function checkData(fields: Field[], data: JsonObject): Checked[] {
  const declared = fields.flatMap((field): Checked[] => {
    const { name, required } = field
    const value = own(data, name)
    if (value !== undefined)
      return [{ name, problems: checkAgainst(fieldSchema(field), value), measures: measuresOf(field, value) }]
    return required ? [{ name, problems: [{ path: '', message: `The field ${quote(name)} is required.` }] }] : []
  })
  const names = new Set(fields.map(({ name }) => name))
  const undeclared = Object.keys(data)
    .filter((name) => !names.has(name))
    .map((name, index) => {
      const advice = index < MOST_PROBLEMS ? suggest(name, [...names]) : ''
      return { name, problems: [{ path: '', message: `The schema has no field ${quote(name)}.${advice}` }] }
    })
  return [...declared, ...undeclared]
}

export interface Generation {
  schema: Revision<ResponseSchema>
  data: JsonObject
  options: GenerateOptions
  time: string
}

/** The problems have paths that start at the data. Whether they refuse the response is for the caller to say. */
export function generate({ schema, data, options, time }: Generation): {
  response: TemplateResponse
  problems: Problem[]
} {
  const { fields, version } = schema.definition
  const given = fields.filter(({ name }) => own(data, name) !== undefined)
  const template = Object.fromEntries(given.map((field) => [field.name, `{{${placeholderOf(field)}}}`]))
  const placeholders = Object.fromEntries(given.map((field) => [placeholderOf(field), data[field.name]]))
  const schemaVersion = version ?? String(schema.revision)
  const response: TemplateResponse = {
    schemaId: schema.id,
    revision: schema.revision,
    schemaVersion,
    generated: time,
    template,
    placeholders,
  }

  const checked = checkData(fields, data)
  const hydrated = hydrateTemplate(template, placeholders) as JsonObject
  if (options.format === 'hydrated') response.hydrated = hydrated
  if (options.includeMetadata ?? true) {
    const verdicts = checked.map(({ name, problems, measures }): [string, FieldValidation] => {
      const valid = problems.length === 0
      return [name, { valid, ...measures, ...(!valid && { errors: problems.map(describeProblem) }) }]
    })
    response.metadata = {
      tokenCount: countTokens(JSON.stringify(hydrated)),
      fieldValidation: Object.fromEntries(verdicts),
    }
  }
  // A few for each field, so that one long list cannot crowd out the other fields' problems.
  return {
    response,
    problems: checked.flatMap(({ name, problems }) => under(toPointer([name]), problems.slice(0, 10))),
  }
}
