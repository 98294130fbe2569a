import Type from 'typebox'
import { schemaOf, verbatimPaths } from '../definitions/kind.js'
import { type Operation, operation } from '../kernel/operation.js'
import { RuntimeHeader, runtimeOf } from '../kernel/runtime.js'
import { OpenObject, Reference, Runtime, Strict } from '../kernel/shapes.js'
import { ANALYSIS_ENVELOPE } from './examples.js'
import { ENVELOPE_FILES } from './kind.js'
import { Adaptation, type Envelope } from './schema.js'
import type { EnvelopeService } from './service.js'

const FILLING = {
  runtime: Type.Optional(Runtime),
  variables: Type.Optional(OpenObject("What the sections' templates read.")),
}
const SAMPLE = { runtime: 'cli', variables: { content: 'The new editor is a joy to use.' } }

export function envelopeOperations(envelopes: EnvelopeService): Operation[] {
  return [
    operation({
      name: 'render_envelope',
      method: 'POST',
      path: '/envelopes/{envelopeId}/render',
      tag: 'Envelopes',
      summary: 'Fill an envelope, and adapt it to a runtime',
      role: 'runner',
      isReadOnly: true,
      params: Strict({ envelopeId: Reference('The envelope.') }),
      headers: RuntimeHeader,
      body: Strict(FILLING),
      output: Adaptation,
      errors: ['NOT_FOUND', 'PROCESSING_FAILED'],
      example: {
        params: { envelopeId: ANALYSIS_ENVELOPE.metadata.id },
        body: SAMPLE,
      },
      handle: async ({ params, headers, body }, call) => ({
        data: await envelopes.render(params.envelopeId, body.variables ?? {}, runtimeOf(body.runtime, headers, call)),
      }),
    }),
    operation({
      name: 'try_envelope',
      method: 'POST',
      path: '/envelopes/try',
      tag: 'Envelopes',
      summary: 'Fill and adapt an envelope that is not stored',
      role: 'editor',
      isReadOnly: true,
      headers: RuntimeHeader,
      body: Strict({ envelope: Type.Unsafe<Envelope>(schemaOf(ENVELOPE_FILES)), ...FILLING }),
      verbatim: verbatimPaths(ENVELOPE_FILES, ['envelope']),
      output: Adaptation,
      errors: ['PROCESSING_FAILED'],
      example: { body: { envelope: ANALYSIS_ENVELOPE, ...SAMPLE } },
      handle: async ({ headers, body: { envelope, variables = {}, runtime } }, call) => ({
        data: await envelopes.renderUnsaved(envelope, variables, runtimeOf(runtime, headers, call)),
      }),
    }),
  ]
}
