import type { ResponseSchema } from './schema.js'

export const CONTENT_ANALYSIS_SCHEMA: ResponseSchema = {
  id: 'content-analysis-response-v1',
  version: '1.2.0',
  name: 'Content Analysis Response Schema',
  description: 'Structured response format for content analysis workflows',
  fields: [
    {
      name: 'analysis_summary',
      type: 'string',
      description: 'Brief summary of the analysis findings',
      required: true,
      validation: { minLength: 50, maxLength: 500 },
      placeholder: '{{ANALYSIS_SUMMARY}}',
    },
    {
      name: 'sentiment_score',
      type: 'number',
      description: 'Sentiment score from -1.0 (negative) to 1.0 (positive)',
      required: true,
      validation: { minimum: -1, maximum: 1 },
      placeholder: '{{SENTIMENT_SCORE}}',
    },
    {
      name: 'key_themes',
      type: 'array',
      description: 'List of identified key themes',
      required: true,
      itemType: 'string',
      validation: { minItems: 1, maxItems: 10 },
      placeholder: '{{KEY_THEMES}}',
    },
    {
      name: 'confidence_metrics',
      type: 'object',
      description: 'Confidence scores for various analysis aspects',
      required: false,
      properties: {
        sentiment_confidence: { type: 'number', minimum: 0, maximum: 1 },
        theme_extraction_confidence: { type: 'number', minimum: 0, maximum: 1 },
      },
      placeholder: '{{CONFIDENCE_METRICS}}',
    },
    {
      name: 'recommendations',
      type: 'array',
      description: 'Actionable recommendations based on analysis',
      required: false,
      itemType: 'string',
      placeholder: '{{RECOMMENDATIONS}}',
    },
  ],
  metadata: {
    author: 'system',
    tags: ['content', 'analysis', 'sentiment'],
    compatibleWorkflows: ['content-analysis-flow'],
    hydrationLibVersion: '^2.0.0',
  },
}

export const SCRATCH_SCHEMA: ResponseSchema = {
  id: 'scratch-schema',
  fields: [{ name: 'title', type: 'string', required: true }],
}

export const SAMPLE_GENERATION = {
  data: {
    analysis_summary:
      'The content demonstrates a positive outlook on technological innovation with emphasis on user-centered design principles.',
    sentiment_score: 0.82,
    key_themes: ['innovation', 'user experience', 'efficiency', 'technology adoption'],
    confidence_metrics: { sentiment_confidence: 0.91, theme_extraction_confidence: 0.87 },
    recommendations: [
      'Expand on specific user experience improvements',
      'Include quantitative metrics to support claims',
      'Consider adding case studies or examples',
    ],
  },
  options: { includeMetadata: true, validateResponse: true, format: 'structured' },
}
