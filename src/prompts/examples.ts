import type { PromptDefinition } from './schema.js'

export const SUMMARY_PROMPT: PromptDefinition = {
  id: 'summarize',
  name: 'Summarize',
  system: 'You write short, faithful summaries.',
  template: 'Summarize this in {{ sentences }} sentences:\n\n{{ content }}',
  arguments: [
    { name: 'content', type: 'string', required: true },
    { name: 'sentences', type: 'integer', default: 2 },
  ],
  chainSteps: [
    { promptId: 'extract-key-content', stepName: 'Key content' },
    { promptId: 'sentiment-analyzer', stepName: 'Sentiment' },
  ],
  executionMode: 'template',
}

export const SCRATCH_PROMPT: PromptDefinition = { id: 'scratch-prompt', template: 'Say hello to {{ name }}.' }

export const SAMPLE_INPUTS = { content: 'The release went out a week early, and support tickets fell by a third.' }
