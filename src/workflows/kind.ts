import Type from 'typebox'
import type { Kind, KindOfFile } from '../definitions/kind.js'
import { stepTypeOf } from '../executions/steps/index.js'
import type { RunJob } from '../kernel/job.js'
import { defineComponent } from '../kernel/validation.js'
import { quote } from '../kernel/wording.js'
import { inspectTriggersJob } from '../triggers/inspect.js'
import { CONTENT_ANALYSIS_FLOW, SCRATCH_FLOW } from './examples.js'
import type { LinkDefinition } from './link.js'
import type { LinkProblem } from './linker.js'
import { workflowMentions } from './mentions.js'
import { ExecutionPlan, WorkflowDefinition, WorkflowTool } from './schema.js'
import { inWorkflow } from './service.js'
import { everyStepOf } from './step-schemas.js'

const FINDINGS = { executionPlan: ExecutionPlan }

/** A fault in a workflow that this one calls is not this one's to mend. */
function isOwnFault({ level, caveat, workflowId }: LinkProblem): boolean {
  return (level === 'fault' || caveat === 'refusedIfNew') && workflowId === undefined
}

function whyUntrusted(definition: WorkflowDefinition): string | undefined {
  if (definition.triggers?.length) return 'create a workflow with `triggers`'
  const reachesOutside = everyStepOf(definition).some(
    (step) => stepTypeOf(step).send !== null || (step.type === 'prompt' && step.config?.tools?.length),
  )
  return reachesOutside || definition.defaults?.tools?.length
    ? 'create a workflow with `http` or `tool` steps, or with `tools`'
    : undefined
}

export const WORKFLOW_FILES: KindOfFile<WorkflowDefinition> = {
  name: 'workflow',
  folder: 'workflows',
  component: defineComponent('Workflow', WorkflowDefinition),
  identityPath: [],
  partIds: [
    ['steps', '*', 'id'],
    ['finally', '*', 'id'],
    ['triggers', '*', 'id'],
  ],
  mentions: workflowMentions,
}

/** `toolOwner` tells what already has a tool's name: the id of a workflow, or a word for anything else. */
export function workflowKind(
  run: RunJob,
  link: LinkDefinition,
  toolOwner: (name: string) => Promise<string | undefined>,
): Kind<WorkflowDefinition, typeof FINDINGS> {
  return {
    ...WORKFLOW_FILES,
    collection: '/workflows',
    bodyKey: 'definition',
    createdBy: 'create_workflow',
    findings: FINDINGS,
    examples: { created: CONTENT_ANALYSIS_FLOW, scratch: SCRATCH_FLOW },
    listed: { shape: { tool: Type.Optional(WorkflowTool) }, from: ({ tool }) => ({ tool }) },
    workflowOf: ({ id }) => id,
    exclusiveName: { path: '/tool/name', of: ({ tool }) => tool?.name },
    whyUntrusted,
    inputsOf: async ({ definition }, resolved) => (await link(definition, resolved)).inputs,
    async review(definition, resolved) {
      const { program, problems } = await link(definition, resolved)
      const [root] = program.flows
      const owner = definition.tool && (await toolOwner(definition.tool.name))
      const taken =
        owner && owner !== definition.id
          ? [{ path: '/tool/name', message: `That is already the tool of ${quote(owner)}. Choose another name.` }]
          : []
      const { triggers, concurrency, inputSchema } = definition
      const ofTriggers = triggers ? await run(inspectTriggersJob, { triggers, concurrency, inputSchema }) : []
      const others = problems.filter((problem) => !isOwnFault(problem))
      return {
        problems: [...problems.filter(isOwnFault), ...taken, ...ofTriggers],
        warnings: others.map((problem) =>
          problem.workflowId === undefined ? problem : inWorkflow(problem.workflowId, problem),
        ),
        findings: root && { executionPlan: root.plan },
      }
    },
  }
}
