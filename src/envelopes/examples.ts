import type { Envelope } from './schema.js'

export const ANALYSIS_ENVELOPE: Envelope = {
  metadata: { id: 'analysis-envelope-v1', version: '1.0.0', runtime: 'desktop', created: '2025-07-15T14:20:00Z' },
  sections: {
    system: {
      content: 'You are an expert content analyzer with deep knowledge of user experience design...',
      metadata: { visibility: 'hidden_from_user', priority: 'high', adaptable: false },
    },
    workflow: {
      content: 'This is step 2 of 3 in the content analysis workflow. Previous step identified key themes...',
      metadata: { visibility: 'visible_to_user', priority: 'medium', adaptable: true },
    },
    user: {
      content: 'Analyze the sentiment of this content: {{content}}',
      metadata: { visibility: 'visible_to_user', priority: 'high', adaptable: false },
    },
  },
  adapters: {
    desktop: { includeSections: ['workflow', 'user'], systemInjection: 'prepend', contextWindow: 8000 },
    cli: { includeSections: ['system', 'workflow', 'user'], systemInjection: 'explicit', contextWindow: 16000 },
    server: { includeSections: ['system', 'user'], systemInjection: 'header', contextWindow: 32000 },
  },
}

export const SCRATCH_ENVELOPE: Envelope = {
  metadata: { id: 'scratch-envelope' },
  sections: { system: { content: 'Answer in one sentence.' }, user: { content: '{{ prompt }}' } },
}
