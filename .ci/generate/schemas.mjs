// JSON Schemas for editors. They are draft 7, which every editor reads.
import { ConfigurationFile } from '#src/configuration/schema.js'
import { KINDS } from '#src/definitions/registry.js'
import { namedComponents } from '#src/kernel/validation.js'

const VARIABLE = { type: 'string', pattern: '\\$\\{\\w+\\}' }

function forEditors(title, root, takesVariables) {
  const definitions = {}
  function convert(schema) {
    if (Array.isArray(schema)) return schema.map(convert)
    if (typeof schema !== 'object' || schema === null) return schema
    const { $ref, discriminator: _ajvOnly, 'x-form': form, ...rest } = schema
    if (typeof $ref === 'string') {
      if (!($ref in definitions)) {
        // First its place, since a step may hold a step.
        definitions[$ref] = {}
        definitions[$ref] = convert(namedComponents().get($ref))
      }
      return { $ref: `#/definitions/${$ref}` }
    }
    const kept = Object.entries(rest).filter(([key, value]) => key !== 'description' || value !== '')
    const converted = Object.fromEntries(kept.map(([key, value]) => [key, convert(value)]))
    if (form) converted.patternErrorMessage = `Must be ${form}.`
    const refusesVariables = ['integer', 'number', 'boolean'].includes(schema.type) || schema.enum || schema.pattern
    return takesVariables && refusesVariables ? { anyOf: [converted, VARIABLE] } : converted
  }
  const { properties, ...whole } = convert(root)
  const $schema = 'http://json-schema.org/draft-07/schema#'
  return { $schema, title, ...whole, properties: { $schema: { type: 'string' }, ...properties }, definitions }
}

/** By the name of what each describes. */
export function editorSchemas() {
  const ofKinds = KINDS.map(({ name, component, fileSchema }) => [
    name,
    forEditors(`Stepgate ${name}`, fileSchema ?? namedComponents().get(component), false),
  ])
  return [...ofKinds, ['configuration', forEditors('Stepgate configuration', ConfigurationFile, true)]]
}
