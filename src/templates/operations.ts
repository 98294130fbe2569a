import Type from 'typebox'
import { type Operation, operation } from '../kernel/operation.js'
import { OpenObject, Reference, Strict } from '../kernel/shapes.js'
import { CONTENT_ANALYSIS_SCHEMA, SAMPLE_GENERATION } from './examples.js'
import { HYDRATION_INSTRUCTIONS, LIBRARY_PATH, packLibrary } from './library.js'
import { GenerateOptions, TemplateResponse } from './schema.js'
import type { TemplateService } from './service.js'

export function templateOperations(templates: TemplateService, defineSchema: Operation): Operation[] {
  const { tag } = defineSchema
  return [
    { ...defineSchema, name: 'create_template', path: '/templates', summary: 'The same as POST /templates/schemas' },
    operation({
      name: 'generate_response',
      method: 'POST',
      path: '/templates/{schemaId}/generate',
      tag,
      summary: 'Turn data into a template response',
      role: 'runner',
      isReadOnly: true,
      params: Strict({ schemaId: Reference('The response schema.') }),
      body: Strict({ data: OpenObject('A value for each field.'), options: Type.Optional(GenerateOptions) }),
      output: Strict({
        templateResponse: TemplateResponse,
        hydrationInstructions: Strict({ library: Type.String(), method: Type.String(), example: Type.String() }),
      }),
      errors: ['NOT_FOUND', 'PROCESSING_FAILED'],
      example: { params: { schemaId: CONTENT_ANALYSIS_SCHEMA.id }, body: SAMPLE_GENERATION },
      async handle({ params, body }) {
        const templateResponse = await templates.generate(params.schemaId, body.data, body.options)
        return { data: { templateResponse, hydrationInstructions: HYDRATION_INSTRUCTIONS } }
      },
    }),
    operation({
      name: 'download_hydration_library',
      method: 'GET',
      path: LIBRARY_PATH,
      tag,
      summary: 'Download the hydration library, as an npm tarball',
      role: 'anyone',
      replies: { mediaType: 'application/gzip' },
      output: Type.String({ contentMediaType: 'application/gzip' }),
      errors: [],
      example: {},
      handle: async () => ({ file: await packLibrary() }),
    }),
  ]
}
