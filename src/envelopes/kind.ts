import type { Kind, KindOfFile } from '../definitions/kind.js'
import type { RunJob } from '../kernel/job.js'
import { defineComponent } from '../kernel/validation.js'
import { ANALYSIS_ENVELOPE, SCRATCH_ENVELOPE } from './examples.js'
import { FINDINGS } from './inspect.js'
import { reviewEnvelopeJob } from './jobs.js'
import { Envelope } from './schema.js'

export const ENVELOPE_FILES: KindOfFile<Envelope> = {
  name: 'envelope',
  folder: 'envelopes',
  component: defineComponent('Envelope', Envelope),
  identityPath: ['metadata'],
  partIds: [],
  mentions: () => [],
}

export function envelopeKind(run: RunJob): Kind<Envelope, typeof FINDINGS> {
  return {
    ...ENVELOPE_FILES,
    collection: '/envelopes',
    bodyKey: 'envelope',
    createdBy: 'create_envelope',
    findings: FINDINGS,
    examples: { created: ANALYSIS_ENVELOPE, scratch: SCRATCH_ENVELOPE },
    review: (envelope) => run(reviewEnvelopeJob, envelope),
  }
}
