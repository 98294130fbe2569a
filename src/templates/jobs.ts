import type { Problem } from '../kernel/errors.js'
import type { Job } from '../kernel/job.js'
import { weighsAtMost } from '../kernel/json.js'
import { isQuickCheck } from '../text/json-schema.js'
import { loadTokenizer } from '../text/tokens.js'
import { inspectFields } from './fields.js'
import { generate, type Generation } from './generate.js'
import type { ResponseSchema } from './schema.js'

export const generateJob: Job<Generation, ReturnType<typeof generate>> = {
  module: import.meta.url,
  name: 'Generating the template response',
  timeLimit: 'checkMs',
  isSmall: ({ schema, data }) => isQuickCheck(schema.definition, data),
  load: loadTokenizer,
  run: generate,
}

export const inspectFieldsJob: Job<ResponseSchema, Problem[]> = {
  module: import.meta.url,
  name: 'Inspecting the response schema',
  timeLimit: 'checkMs',
  isSmall: (schema) => weighsAtMost(schema, 4096),
  run: inspectFields,
}
