import { type Problem, under } from '../kernel/errors.js'
import type { JsonObject } from '../kernel/json.js'
import { quote } from '../kernel/wording.js'
import { inspectSchema } from '../text/inspect-schema.js'
import { NUMBER_KEYWORDS, withNumericBounds } from '../text/subschemas.js'
import type { Field, ResponseSchema } from './schema.js'

/** The name between the braces. */
export function placeholderOf({ name, placeholder }: Field): string {
  return (placeholder?.replace(/^\{\{|\}\}$/g, '') ?? name.toUpperCase()).trim()
}

export function fieldSchema({ type, description, validation, itemType, properties }: Field): JsonObject {
  const items = typeof itemType === 'string' ? { type: itemType } : itemType
  return {
    ...(description && { description }),
    ...validation,
    type,
    ...(items && { items }),
    ...(properties && { properties }),
  }
}

export function toJsonSchema({ fields }: ResponseSchema): JsonObject {
  return withNumericBounds({
    type: 'object',
    properties: Object.fromEntries(fields.map((field) => [field.name, fieldSchema(field)])),
    required: fields.filter((field) => field.required).map((field) => field.name),
    additionalProperties: false,
  })
}

/** JSON Schema lets a value of any other type pass these, so on the wrong type of field they would check nothing. */
const KEYWORDS_BY_TYPE: Record<Field['type'], string[]> = {
  string: ['minLength', 'maxLength', 'pattern'],
  number: NUMBER_KEYWORDS,
  integer: NUMBER_KEYWORDS,
  boolean: [],
  array: ['minItems', 'maxItems', 'uniqueItems', 'items', 'itemType', 'contains'],
  object: ['minProperties', 'maxProperties', 'properties', 'additionalProperties', 'required'],
}
const BOUNDS = [
  ['minLength', 'maxLength'],
  ['minimum', 'maximum'],
  ['exclusiveMinimum', 'exclusiveMaximum'],
  ['minItems', 'maxItems'],
  ['minProperties', 'maxProperties'],
] as const

/** From a place in `fieldSchema` back to where the author wrote it. */
function placeIn(field: Field, path: string): string {
  if (field.itemType !== undefined && /^\/items(?:\/|$)/.test(path)) {
    return typeof field.itemType === 'string' ? '/itemType' : path.replace('/items', '/itemType')
  }
  return path === '' || (field.properties && path.startsWith('/properties')) ? path : `/validation${path}`
}

function* inspectField(field: Field): Generator<Problem> {
  const { type, validation = {}, itemType, properties } = field
  for (const [keyword, value] of Object.entries({ ...validation, itemType, properties })) {
    const isTyped = Object.values(KEYWORDS_BY_TYPE).some((keywords) => keywords.includes(keyword))
    if (value === undefined || !isTyped || KEYWORDS_BY_TYPE[type].includes(keyword)) continue
    const path = keyword in validation ? `/validation/${keyword}` : `/${keyword}`
    yield { path, message: `${quote(keyword)} does not apply to a field of type ${type}.` }
  }
  const overruled = {
    type: validation.type !== type,
    items: itemType !== undefined,
    properties: properties !== undefined,
  }
  for (const [keyword, isOverruled] of Object.entries(overruled)) {
    if (isOverruled && keyword in validation)
      yield { path: `/validation/${keyword}`, message: 'The field itself already says this. Keep one.' }
  }
  for (const [low, high] of BOUNDS) {
    if (Number(validation[low]) > Number(validation[high]))
      yield { path: `/validation/${low}`, message: `${low} is over ${high}, so no value could fit.` }
  }
  if (!/^[^{}]+$/.test(placeholderOf(field)))
    yield { path: '', message: 'Needs a `placeholder` that is not blank and holds no braces.' }
  for (const problem of inspectSchema(fieldSchema(field))) yield { ...problem, path: placeIn(field, problem.path) }
}

export function inspectFields(schema: ResponseSchema): Problem[] {
  const problems: Problem[] = []
  const names = new Set<string>()
  const owners = new Map<string, string>()
  for (const [index, field] of schema.fields.entries()) {
    const report = (path: string, message: string) => problems.push({ path: `/fields/${index}${path}`, message })
    const placeholder = placeholderOf(field)
    const owner = owners.get(placeholder)
    if (names.has(field.name)) report('/name', `Two fields have the name ${quote(field.name)}.`)
    else if (owner !== undefined)
      report(
        '/placeholder',
        `The fields ${quote(owner)} and ${quote(field.name)} share the placeholder {{${placeholder}}}.`,
      )
    names.add(field.name)
    owners.set(placeholder, field.name)
    for (const problem of under(`/fields/${index}`, [...inspectField(field)])) problems.push(problem)
  }
  if (problems.some(({ caveat }) => !caveat)) return problems
  const together = inspectSchema(toJsonSchema(schema)).filter(({ caveat }) => !caveat)
  return [...problems, ...together.map(({ message }) => ({ path: '/fields', message }))]
}
