import Type from 'typebox'
import { mention } from '../../definitions/references.js'
import { describeProblem, under } from '../../kernel/errors.js'
import type { JsonObject } from '../../kernel/json.js'
import { OpenObject, Reference, Strict } from '../../kernel/shapes.js'
import { checkStorable } from '../../kernel/validation.js'
import { plural } from '../../kernel/wording.js'
import { inspectSchema } from '../../text/inspect-schema.js'
import { checkAgainst, isPlainSchema } from '../../text/json-schema.js'
import { findJsonSlip } from '../../text/json-slip.js'
import { normalizeJson } from '../../text/plain.js'
import type { Subject } from '../subject.js'
import { fail, pass, requirementType } from './requirement-type.js'

/** What to change so that the content is JSON, or nothing when it is. */
export function whyNotJson({ json, text }: Subject): string | undefined {
  const slip = json ? undefined : findJsonSlip(text)
  return (
    slip &&
    `Give one valid JSON value, with no prose or code fence around it: it stops being JSON on line ${slip.line}.`
  )
}

/** Keeps each schema's normalised copy, since a gate in memory checks against the same object each time. */
const normalized = new WeakMap<JsonObject, JsonObject>()

function normalizeSchema(schema: JsonObject): JsonObject {
  const copy = normalized.get(schema) ?? (normalizeJson(schema) as JsonObject)
  normalized.set(schema, copy)
  return copy
}

export const jsonSchema = requirementType({
  type: 'json_schema',
  isScored: false,
  criteria: Strict({
    schema: Type.Optional(OpenObject('A JSON Schema.')),
    schemaId: Type.Optional(Reference('A response schema.')),
  }),

  *inspect({ schema, schemaId }) {
    if ((schema === undefined) === (schemaId === undefined))
      yield { path: '', message: 'Give either `schema` or `schemaId`.' }
    if (schema) yield* under('/schema', inspectSchema(schema))
  },

  mentions: ({ schemaId }) => mention('schema', schemaId),

  canBeSlow: ({ schema, schemaId = '' }, schemas) => !isPlainSchema(schema ?? schemas[schemaId] ?? {}),

  check({ schema, schemaId = '' }, subject, { schemas, limits }) {
    const notJson = whyNotJson(subject)
    if (notJson) return fail(0, 'The content is not JSON.', notJson, { errors: [] })
    const wanted = schema ?? schemas[schemaId]
    if (!wanted) throw new Error(`The gate was not given the schema ${schemaId}`)
    const value = subject.json?.value
    const unstorable = checkStorable(value, limits)
    // The subject's text is normalised, but not what JSON's escapes stand for, such as `\r\n`. Both sides must be.
    const errors = unstorable.length > 0 ? unstorable : checkAgainst(normalizeSchema(wanted), normalizeJson(value))
    if (errors.length === 0) return pass('The content fits the schema.', { errors })
    const hint = `Change the JSON to fit its schema. ${errors.slice(0, 20).map(describeProblem).join(' ')}`
    return fail(0, `The content breaks the schema in ${plural(errors.length, 'place')}.`, hint, { errors })
  },
})
