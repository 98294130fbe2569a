import type { Kind } from '../definitions/kind.js'
import { CONTENT_ANALYSIS_FLOW, SCRATCH_FLOW } from './examples.js'
import type { Linked } from './link.js'
import type { LinkProblem } from './linker.js'
import { workflowMentions } from './mentions.js'
import { ExecutionPlan, type WorkflowDefinition } from './schema.js'
import { inWorkflow } from './service.js'
import type { Resolved } from '../definitions/references.js'

const FINDINGS = { executionPlan: ExecutionPlan }

/** A fault in a workflow that this one calls is not this one's to mend. */
function isOwnFault({ level, workflowId }: LinkProblem): boolean {
  return level === 'fault' && workflowId === undefined
}

export function workflowKind(
  link: (definition: WorkflowDefinition, resolved: Resolved) => Promise<Linked>,
): Kind<WorkflowDefinition, typeof FINDINGS> {
  return {
    name: 'workflow',
    collection: '/workflows',
    folder: 'workflows',
    bodyKey: 'definition',
    createdBy: 'create_workflow',
    component: 'Workflow',
    findings: FINDINGS,
    identityPath: [],
    partIds: [['steps', '*', 'id']],
    examples: { created: CONTENT_ANALYSIS_FLOW, scratch: SCRATCH_FLOW },
    mentions: workflowMentions,
    async review(definition, resolved) {
      const { program, problems } = await link(definition, resolved)
      const [root] = program.flows
      const others = problems.filter((problem) => !isOwnFault(problem))
      return {
        problems: problems.filter(isOwnFault).map(({ path, message }) => ({ path, message })),
        warnings: others.map((problem) =>
          problem.workflowId === undefined ? problem : inWorkflow(problem.workflowId, problem),
        ),
        findings: root && { executionPlan: root.plan },
      }
    },
  }
}
