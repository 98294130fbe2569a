// The specification's eight calls as data, for a service that has no model.
import { ANALYSIS_ENVELOPE } from '#src/envelopes/examples.js'
import { CONTENT_QUALITY_GATE, SAMPLE_CONTEXT } from '#src/gates/examples.js'
import { CONTENT_ANALYSIS_SCHEMA, SAMPLE_GENERATION } from '#src/templates/examples.js'
import { CONTENT_ANALYSIS_FLOW, SAMPLE_EXECUTION } from '#src/workflows/examples.js'

export interface SpecifiedCall {
  method: 'GET' | 'POST'
  path: string
  /** An `executionId` is the one that the second call gives. */
  params?: Record<string, string>
  body?: object
  /** One field of the reply's data, by its path, and its value. */
  gives: [string, unknown]
}

const workflowId = CONTENT_ANALYSIS_FLOW.id

export const EIGHT_CALLS: SpecifiedCall[] = [
  {
    method: 'POST',
    path: '/workflows',
    body: { definition: CONTENT_ANALYSIS_FLOW },
    gives: ['executionPlan.estimatedDuration', 55_000],
  },
  {
    method: 'POST',
    path: '/workflows/{workflowId}/execute',
    params: { workflowId },
    body: SAMPLE_EXECUTION,
    gives: ['progress.totalSteps', 3],
  },
  {
    method: 'GET',
    path: '/workflows/{workflowId}/executions/{executionId}',
    params: { workflowId, executionId: '' },
    gives: ['currentStep', 'extract-content'],
  },
  {
    method: 'POST',
    path: '/gates',
    body: { definition: CONTENT_QUALITY_GATE },
    gives: ['validationSchema.requirementsCount', 3],
  },
  {
    method: 'POST',
    path: '/gates/{gateId}/evaluate',
    params: { gateId: CONTENT_QUALITY_GATE.id },
    body: { context: SAMPLE_CONTEXT },
    gives: ['overallScore', 0.874],
  },
  {
    method: 'POST',
    path: '/envelopes',
    body: { envelope: ANALYSIS_ENVELOPE },
    gives: ['validationResults.tokenLimits', 'within_bounds'],
  },
  {
    method: 'POST',
    path: '/templates/schemas',
    body: { schema: CONTENT_ANALYSIS_SCHEMA },
    gives: ['validationResult.fieldCount', 5],
  },
  {
    method: 'POST',
    path: '/templates/{schemaId}/generate',
    params: { schemaId: CONTENT_ANALYSIS_SCHEMA.id },
    body: SAMPLE_GENERATION,
    gives: ['templateResponse.schemaVersion', '1.2.0'],
  },
]
