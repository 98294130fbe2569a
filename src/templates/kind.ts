import Type from 'typebox'
import type { Kind, KindOfFile } from '../definitions/kind.js'
import type { RunJob } from '../kernel/job.js'
import { OpenObject, Strict } from '../kernel/shapes.js'
import { defineComponent } from '../kernel/validation.js'
import { CONTENT_ANALYSIS_SCHEMA, SCRATCH_SCHEMA } from './examples.js'
import { toJsonSchema } from './fields.js'
import { inspectFieldsJob } from './jobs.js'
import { LIBRARY, LIBRARY_PATH } from './library.js'
import { ResponseSchema } from './schema.js'

const FINDINGS = {
  validationResult: Strict({
    valid: Type.Boolean(),
    fieldCount: Type.Integer(),
    requiredFields: Type.Integer(),
    optionalFields: Type.Integer(),
  }),
  hydrationLibrary: Strict({ packageName: Type.String(), version: Type.String(), installCommand: Type.String() }),
}

export const SCHEMA_FILES: KindOfFile<ResponseSchema> = {
  name: 'schema',
  folder: 'schemas',
  component: defineComponent('ResponseSchema', ResponseSchema),
  identityPath: [],
  partIds: [],
  mentions: () => [],
}

export function schemaKind(run: RunJob): Kind<ResponseSchema, typeof FINDINGS> {
  return {
    ...SCHEMA_FILES,
    collection: '/templates/schemas',
    bodyKey: 'schema',
    createdBy: 'define_schema',
    findings: FINDINGS,
    examples: { created: CONTENT_ANALYSIS_SCHEMA, scratch: SCRATCH_SCHEMA },
    derived: {
      shape: { jsonSchema: OpenObject('The fields as a JSON Schema.') },
      from: (schema) => ({ jsonSchema: toJsonSchema(schema) }),
    },
    async review(schema, _resolved, baseUrl) {
      const problems = await run(inspectFieldsJob, schema)
      const fieldCount = schema.fields.length
      const requiredFields = schema.fields.filter(({ required }) => required).length
      const findings = {
        validationResult: {
          valid: problems.every(({ caveat }) => caveat),
          fieldCount,
          requiredFields,
          optionalFields: fieldCount - requiredFields,
        },
        hydrationLibrary: { ...LIBRARY, installCommand: `npm install ${baseUrl}${LIBRARY_PATH}` },
      }
      return { problems, warnings: [], findings }
    },
  }
}
