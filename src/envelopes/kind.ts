import type { Kind } from '../definitions/kind.js'
import type { RunJob } from '../kernel/job.js'
import { ANALYSIS_ENVELOPE, SCRATCH_ENVELOPE } from './examples.js'
import { FINDINGS } from './inspect.js'
import { reviewEnvelopeJob } from './jobs.js'
import type { Envelope } from './schema.js'

export function envelopeKind(run: RunJob): Kind<Envelope, typeof FINDINGS> {
  return {
    name: 'envelope',
    collection: '/envelopes',
    folder: 'envelopes',
    bodyKey: 'envelope',
    createdBy: 'create_envelope',
    component: 'Envelope',
    findings: FINDINGS,
    identityPath: ['metadata'],
    partIds: [],
    examples: { created: ANALYSIS_ENVELOPE, scratch: SCRATCH_ENVELOPE },
    mentions: () => [],
    review: (envelope) => run(reviewEnvelopeJob, envelope),
  }
}
