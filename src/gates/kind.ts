import Type from 'typebox'
import type { Kind, KindOfFile } from '../definitions/kind.js'
import type { RunJob } from '../kernel/job.js'
import { Strict } from '../kernel/shapes.js'
import { defineComponent } from '../kernel/validation.js'
import { CONTENT_QUALITY_GATE, SCRATCH_GATE } from './examples.js'
import { inspectGateJob } from './jobs.js'
import { calleesOf, type Configured, gateMentions, linkGate } from './link.js'
import { GateDefinition } from './schema.js'
import { totalWeight } from './score.js'

const FINDINGS = {
  validationSchema: Strict({
    version: Type.String({ description: 'Of the rules that the gate was checked by.' }),
    requirementsCount: Type.Integer(),
    totalWeight: Type.Number(),
  }),
}

export const GATE_FILES: KindOfFile<GateDefinition> = {
  name: 'gate',
  folder: 'gates',
  component: defineComponent('Gate', GateDefinition),
  identityPath: [],
  partIds: [['requirements', '*', 'id']],
  mentions: gateMentions,
}

export function gateKind(run: RunJob, configured: Configured): Kind<GateDefinition, typeof FINDINGS> {
  return {
    ...GATE_FILES,
    collection: '/gates',
    bodyKey: 'definition',
    createdBy: 'register_gate',
    findings: FINDINGS,
    examples: { created: CONTENT_QUALITY_GATE, scratch: SCRATCH_GATE },
    whyUntrusted: (definition) =>
      calleesOf(definition).length > 0 ? 'create a gate with an `http` or `tool` requirement' : undefined,
    async review(definition, resolved) {
      const { id, requirements } = definition
      return {
        problems: await run(inspectGateJob, definition),
        warnings: linkGate({ id, revision: 0, definition }, resolved, configured).missing,
        findings: {
          validationSchema: {
            version: '1.0',
            requirementsCount: requirements.length,
            totalWeight: totalWeight(requirements),
          },
        },
      }
    },
  }
}
