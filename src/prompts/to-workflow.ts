// The workflows that a prompt runs as.
import { parseReference, type Revision } from '../definitions/references.js'
import type { WorkflowDefinition } from '../workflows/schema.js'
import type { PromptDefinition } from './schema.js'

const LONGEST_ID = 128

function withSuffix(id: string, suffix: string): string {
  return id.slice(0, LONGEST_ID - suffix.length) + suffix
}

function stepIdOf(reference: string): string {
  return parseReference(reference).id.replaceAll('.', '-')
}

export function chainToWorkflow({ id, name = id, chainSteps = [] }: PromptDefinition): WorkflowDefinition {
  const taken = new Set<string>()
  const uses = new Map<string, number>()
  let before: string[] = []
  const steps = chainSteps.map(({ promptId, stepName }) => {
    const base = stepIdOf(promptId)
    let stepId = base
    while (taken.has(stepId)) {
      uses.set(base, (uses.get(base) ?? 1) + 1)
      stepId = withSuffix(base, `-${uses.get(base)}`)
    }
    taken.add(stepId)
    const dependencies = before
    before = [stepId]
    const named = stepName === undefined ? {} : { name: stepName }
    return {
      id: stepId,
      ...named,
      type: 'prompt' as const,
      config: { promptId, history: true },
      dependencies,
      retries: 1,
    }
  })
  return {
    id: withSuffix(id, '-workflow'),
    name: `${name} Workflow`,
    version: '1.0.0',
    steps,
    retryPolicy: { maxRetries: 2, backoffStrategy: 'linear', retryableErrors: ['timeout', 'validation_error'] },
  }
}

export function promptToWorkflow({ id, revision }: Revision): WorkflowDefinition {
  return {
    id: withSuffix(id, '-prompt'),
    steps: [{ id: stepIdOf(id), type: 'prompt', config: { promptId: `${id}@${revision}` } }],
  }
}
