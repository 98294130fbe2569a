import type { WorkflowDefinition } from './schema.js'

export const CONTENT_ANALYSIS_FLOW: WorkflowDefinition = {
  id: 'content-analysis-flow',
  name: 'Content Analysis Workflow',
  description: 'Multi-step content analysis with validation',
  version: '1.0.0',
  steps: [
    {
      id: 'extract-content',
      name: 'Content Extraction',
      type: 'prompt',
      config: { promptId: 'extract-key-content', timeout: 30000 },
      dependencies: [],
      retries: 2,
    },
    {
      id: 'analyze-sentiment',
      name: 'Sentiment Analysis',
      type: 'prompt',
      config: { promptId: 'sentiment-analyzer', timeout: 15000 },
      dependencies: ['extract-content'],
      retries: 1,
    },
    {
      id: 'quality-gate',
      name: 'Content Quality Validation',
      type: 'gate',
      config: { gateId: 'content-quality-gate', timeout: 10000 },
      dependencies: ['extract-content', 'analyze-sentiment'],
      retries: 0,
    },
  ],
  retryPolicy: { maxRetries: 3, backoffStrategy: 'exponential', retryableErrors: ['timeout', 'validation_error'] },
  metadata: { author: 'system', tags: ['content', 'analysis', 'validation'], runtime: ['desktop', 'cli', 'server'] },
}

export const SCRATCH_FLOW: WorkflowDefinition = {
  id: 'scratch-flow',
  steps: [{ id: 'greet', type: 'transform', config: { value: 'Hello, {{ name }}' } }],
}

export const SAMPLE_EXECUTION = {
  inputs: { content: 'User-provided content to analyze', quality_threshold: 0.8 },
  executionOptions: { stepConfirmation: false, gateValidation: true, timeout: 180000 },
}
