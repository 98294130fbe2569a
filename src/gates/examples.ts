import type { GateDefinition } from './schema.js'

export const CONTENT_QUALITY_GATE: GateDefinition = {
  id: 'content-quality-gate',
  name: 'Content Quality Validation Gate',
  type: 'quality',
  requirements: [
    { type: 'content_length', criteria: { minLength: 100, maxLength: 5000 }, weight: 0.3, required: true },
    {
      type: 'keyword_presence',
      criteria: { keywords: ['innovation', 'efficiency', 'quality'], minMatches: 2 },
      weight: 0.4,
      required: false,
    },
    {
      type: 'format_validation',
      criteria: { allowedFormats: ['markdown', 'plaintext'], structureRules: ['has_paragraphs', 'proper_headings'] },
      weight: 0.3,
      required: true,
    },
  ],
  failureAction: 'retry',
  retryPolicy: { maxRetries: 2, retryDelay: 5000 },
}

export const SCRATCH_GATE: GateDefinition = {
  id: 'scratch-gate',
  requirements: [{ type: 'content_length', criteria: { maxLength: 280 } }],
}

export const PASSING_CONTEXT = {
  content:
    '# The new line\n\nThis innovation halves our waste and raises efficiency by a third.\n\nIts quality is checked at every step, by people and by machines.',
  metadata: { format: 'markdown', contentType: 'analysis' },
}

/** The specification's own, which fails its gate. */
export const SAMPLE_CONTEXT = {
  content: 'This is an innovative solution that improves efficiency...',
  metadata: { format: 'markdown', contentType: 'analysis' },
}
