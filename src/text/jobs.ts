import type { Problem } from '../kernel/errors.js'
import { Fault } from '../kernel/faults.js'
import type { Job } from '../kernel/job.js'
import { type JsonObject, weighsAtMost } from '../kernel/json.js'
import { type Found, findJson } from './find-json.js'
import { checkAgainst, isQuickCheck } from './json-schema.js'
import { usesChunk } from './liquid/compile.js'
import { loadFilters, Renderer } from './liquid/render.js'
import { countTokens, loadTokenizer } from './tokens.js'

/**
 * The size of the variables does not matter: picking one item from a huge list is quick, and a filter or a loop over
 * one meets the small limits of an inline job, and so moves to a worker by itself.
 */
export function isQuickRender(templates: unknown): boolean {
  return weighsAtMost(templates, 8192) && !usesChunk(templates)
}

export const renderJob: Job<{ template: unknown; variables: JsonObject }, unknown> = {
  module: import.meta.url,
  name: 'Rendering',
  timeLimit: 'renderMs',
  isSmall: ({ template }) => isQuickRender(template),
  load: ({ template }) => loadFilters(template),
  run: ({ template, variables }, limits) => new Renderer(variables, limits).value(template),
}

export const conditionJob: Job<{ condition: string; variables: JsonObject }, boolean> = {
  module: import.meta.url,
  name: 'Testing a condition',
  timeLimit: 'renderMs',
  isSmall: ({ condition }) => isQuickRender(condition),
  load: ({ condition }) => loadFilters(condition),
  run: ({ condition, variables }, limits) => new Renderer(variables, limits).holds(condition),
}

interface SchemaCheck {
  schema: JsonObject
  value: unknown
  fillDefaults?: boolean
}

export const schemaCheckJob: Job<SchemaCheck, { value: unknown; problems: Problem[] }> = {
  module: import.meta.url,
  name: 'Checking against the schema',
  timeLimit: 'checkMs',
  isSmall: ({ schema, value }) => isQuickCheck(schema, value),
  run({ schema, value: given, fillDefaults = false }) {
    const value = fillDefaults ? structuredClone(given) : given
    return { value, problems: checkAgainst(schema, value, fillDefaults) }
  },
}

export const findJsonJob: Job<{ answer: string; schema: JsonObject }, Found> = {
  module: import.meta.url,
  name: 'Reading the answer',
  timeLimit: 'checkMs',
  isSmall: ({ schema, answer }) => isQuickCheck(schema, answer),
  run: ({ answer, schema }, limits) => findJson(answer, schema, limits),
}

export const countTokensJob: Job<string[], number> = {
  module: import.meta.url,
  name: 'Counting tokens',
  timeLimit: 'checkMs',
  isSmall: (texts) => weighsAtMost(texts, 32_768),
  load: loadTokenizer,
  run: (texts) => texts.reduce((sum, text) => sum + countTokens(text), 0),
}

/** For a schema that an MCP server gave. One that cannot be compiled is left for that server to apply. */
export const toolSchemaCheckJob: typeof schemaCheckJob = {
  ...schemaCheckJob,
  name: "Checking against the tool's schema",
  run(input, limits) {
    try {
      return schemaCheckJob.run(input, limits)
    } catch (error) {
      if (error instanceof Fault) throw error
      return { value: input.value, problems: [] }
    }
  },
}
