// The workflows that a prompt runs as.
import { parseReference, type Revision } from '../definitions/references.js'
import type { JsonObject } from '../kernel/json.js'
import { BUILT_IN_VARIABLES } from '../workflows/program.js'
import type { WorkflowDefinition } from '../workflows/schema.js'
import type { ExecutionMode, PromptDefinition } from './schema.js'

const LONGEST_ID = 128

export function withSuffix(id: string, suffix: string): string {
  return id.slice(0, LONGEST_ID - suffix.length) + suffix
}

function stepIdOf(reference: string): string {
  return parseReference(reference).id.replaceAll('.', '-')
}

/** Gives each prompt's step id, with `-2` after it at a second use, and never one id twice. */
function stepNamer(): (promptId: string) => string {
  const taken = new Set<string>()
  const counts = new Map<string, number>()
  return (promptId) => {
    const base = stepIdOf(promptId)
    const nameAt = (count: number): string => (count === 1 ? base : withSuffix(base, `-${count}`))
    let count = counts.get(base) ?? 1
    while (taken.has(nameAt(count))) count++
    counts.set(base, count)
    taken.add(nameAt(count))
    return nameAt(count)
  }
}

export function chainToWorkflow({ id, name = id, chainSteps = [] }: PromptDefinition): WorkflowDefinition {
  const nameStep = stepNamer()
  const links = chainSteps.map((link) => ({ ...link, stepId: nameStep(link.promptId) }))
  const steps = links.map(({ stepId, promptId, stepName }, index) => {
    const before = links[index - 1]
    return {
      id: stepId,
      ...(stepName !== undefined && { name: stepName }),
      type: 'prompt' as const,
      config: { promptId, history: true },
      dependencies: before ? [before.stepId] : [],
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

/** A step's own variables would hide the arguments of those names, such as a recipe's `steps`. Its `inputs` outrank them. */
function inputsForHiddenArguments({ arguments: declared = [] }: PromptDefinition): { inputs?: JsonObject } {
  const hidden = declared.filter(({ name }) => BUILT_IN_VARIABLES.includes(name))
  const entries = hidden.map(({ name }) => [name, `{{ inputs.${name} | default: null, allow_false: true }}`] as const)
  return entries.length > 0 ? { inputs: Object.fromEntries(entries) } : {}
}

function promptToWorkflow({ id, revision, definition }: Revision<PromptDefinition>): WorkflowDefinition {
  const config = { promptId: `${id}@${revision}`, ...inputsForHiddenArguments(definition) }
  return { id: withSuffix(id, '-prompt'), steps: [{ id: stepIdOf(id), type: 'prompt', config }] }
}

/** What a prompt runs as in `mode`: the reference to a registered workflow, or one made for the occasion. */
export function workflowOf(found: Revision<PromptDefinition>, mode: ExecutionMode): string | WorkflowDefinition {
  const { definition: prompt } = found
  if (prompt.workflowId !== undefined && (mode === 'workflow' || mode === 'auto')) return prompt.workflowId
  return prompt.chainSteps && mode !== 'template' ? chainToWorkflow(prompt) : promptToWorkflow(found)
}
