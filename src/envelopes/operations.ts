import Type from 'typebox'
import { type Operation, operation } from '../kernel/operation.js'
import { RuntimeHeader, runtimeOf } from '../kernel/runtime.js'
import { OpenObject, Reference, Runtime, Strict } from '../kernel/shapes.js'
import { ANALYSIS_ENVELOPE } from './examples.js'
import { Adaptation } from './schema.js'
import type { EnvelopeService } from './service.js'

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
      body: Strict({
        runtime: Type.Optional(Runtime),
        variables: Type.Optional(OpenObject("What the sections' templates read.")),
      }),
      output: Adaptation,
      errors: ['NOT_FOUND', 'PROCESSING_FAILED'],
      example: {
        params: { envelopeId: ANALYSIS_ENVELOPE.metadata.id },
        body: { runtime: 'cli', variables: { content: 'The new editor is a joy to use.' } },
      },
      handle: async ({ params, headers, body }, call) => ({
        data: await envelopes.render(params.envelopeId, body.variables ?? {}, runtimeOf(body.runtime, headers, call)),
      }),
    }),
  ]
}
