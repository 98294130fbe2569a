import type { InputRead } from '../definitions/kind.js'
import type { Resolved } from '../definitions/references.js'
import type { Job } from '../kernel/job.js'
import { weighsAtMost } from '../kernel/json.js'
import { quote } from '../kernel/wording.js'
import { inspect } from '../text/liquid/inspect.js'
import { ancestorsOf, at, invert } from './graph.js'
import { findRuledOut, listInputs } from './input-uses.js'
import { linkFinals, planFinals, refuseAttended } from './link-closing.js'
import { linkResult, linkStep } from './link-step.js'
import { type Linkage, Linker, type LinkProblem, type LinkRequest } from './linker.js'
import { describePlan, lastStepsOf, orderSteps, type PlannedStep } from './plan.js'
import { BUILT_IN_VARIABLES, type Flow, NAMES_OF_INPUTS, type Program, RESULT_STEP } from './program.js'
import { planRepairs } from './repair.js'
import type { WorkflowDefinition } from './schema.js'
import { traitsOf } from './step-schemas.js'

function layOut(flow: Flow, ordinary: PlannedStep[], finals: PlannedStep[]): void {
  const planned = [...ordinary, ...finals]
  const needs = [...planned.map(({ dependencies }) => dependencies), lastStepsOf(ordinary)]
  const [dependents, ancestors] = [invert(needs), ancestorsOf(needs)]
  flow.finals = finals.map((_step, index) => ordinary.length + index)
  flow.places = needs.map((dependencies, position) => {
    const step = planned[position]?.step
    const join = step?.join ?? (step?.dependencies ? 'any' : 'settled')
    const links = { dependencies, dependents: at(dependents, position), ancestors: at(ancestors, position) }
    const stepId = step?.id ?? RESULT_STEP
    const isFinal = (step && position >= ordinary.length) || undefined
    return { stepId, path: `/${stepId}`, node: -1, join, ...links, blockers: 0, unblocks: [], isFinal }
  })
  flow.positions = Object.fromEntries(flow.places.map(({ stepId }, position) => [stepId, position]))
  const outputs = new Map<string, number[]>()
  for (const [position, { step }] of [...planned.entries()].reverse()) {
    if (step.output === undefined) continue
    const givers = outputs.get(step.output) ?? []
    givers.push(position)
    outputs.set(step.output, givers)
  }
  flow.outputs = Object.fromEntries(outputs)
}

/**
 * A step after checks that can all be skipped must state its `join`. A skip may mean "go on without it" or "not this
 * branch", and a wrong guess skips an approval.
 */
function refuseUnstatedJoin(linker: Linker, { step, path, dependencies }: PlannedStep, planned: PlannedStep[]): void {
  const before = dependencies.map((position) => at(planned, position).step)
  const isUnclear = before.length > 0 && before.every((each) => traitsOf(each).isTransparent && each.when !== undefined)
  if (!isUnclear || step.dependencies === undefined || step.join !== undefined) return
  const cures = 'Set `join: settled` to run it anyway, or `join: any` to skip it too.'
  linker.refuse(
    `${path}/join`,
    `The step ${quote(step.id)} must say what happens when ${quote(at(before, 0).id)} is skipped. ${cures}`,
  )
}

function linkQueueKey(linker: Linker): void {
  const { problems, uses } = inspect('template', linker.definition.concurrency?.key, '/concurrency/key')
  linker.report('fault', ...problems)
  for (const use of uses) {
    const [name = '', ...keys] = use.read
    if (use.isLocal) continue
    if (NAMES_OF_INPUTS.includes(name)) linker.inputUses.push({ ...use, read: keys })
    else if (!BUILT_IN_VARIABLES.includes(name)) linker.inputUses.push(use)
    else linker.refuse(use.path, `The key is made before the execution begins, so it has no ${quote(name)} to read.`)
  }
}

function linkFlow(linker: Linker): Flow {
  const { flow, definition } = linker
  if (definition.inputSchema) linker.inspectSchema(definition.inputSchema, '/inputSchema')
  const { prompt, system, inputs } = definition.defaults ?? {}
  linker.report('fault', ...inspect('template', { prompt, system, inputs }, '/defaults').problems)
  linkQueueKey(linker)
  const ordered = orderSteps(definition.steps)
  if ('problems' in ordered) {
    for (const problem of ordered.problems) linker.report('fault', problem)
    return flow
  }

  const { planned } = ordered
  flow.plan = describePlan(planned, definition.defaults)
  const finals = planFinals(linker, planned)
  layOut(flow, planned, finals)
  for (const [position, each] of planned.entries()) {
    refuseUnstatedJoin(linker, each, planned)
    linker.refuseBuiltInName(each.step.output, `${each.path}/output`)
    at(flow.places, position).node = linkStep({ linker, position, path: each.path, localNames: [] }, each.step)
  }
  linkFinals(linker, finals)
  const last = flow.places.length - 1
  at(flow.places, last).node = linkResult(linker, last)
  planRepairs(linker, planned)
  if (definition.inputSchema) linker.report('advice', ...findRuledOut(linker.inputUses, definition.inputSchema))
  return flow
}

export interface Linked {
  /** Fit to run only when no problem is a `fault`. */
  program: Program
  problems: LinkProblem[]
  /** What the root's templates read. */
  inputs: InputRead[]
}

/** Links a workflow that need not be stored. */
export type LinkDefinition = (definition: WorkflowDefinition, resolved: Resolved) => Promise<Linked>

export function link(request: LinkRequest): Linked {
  const linkage: Linkage = { ...request, nodes: [], workflows: [request.root], problems: [], closingSteps: [] }
  const root = new Linker(linkage, 0, request.root)
  const flows: Flow[] = []
  // Linking a workflow step adds its child to the list that this walks.
  for (const workflow of linkage.workflows)
    flows.push(linkFlow(flows.length === 0 ? root : new Linker(linkage, flows.length, workflow)))
  const closes = linkage.closingSteps.length > 0 || undefined
  const { nodes } = linkage
  const converses = nodes.some((node) => node.type === 'prompt' && node.conversation) || undefined
  const caches = nodes.some(({ cache }) => cache) || undefined
  const suite = request.suite && { definition: request.suite.definition, repeat: request.suite.repeat }
  const program = { flows, nodes, prices: request.models.prices, closes, converses, caches, suite }
  if (closes) refuseAttended(program, linkage)
  // What `defaults` holds is met again in each step that uses it.
  const problems = new Map(linkage.problems.map((problem) => [JSON.stringify(problem), problem]))
  return {
    program,
    problems: [...problems.values()],
    inputs: listInputs(root.inputUses),
  }
}

export const linkJob: Job<LinkRequest, Linked> = {
  module: import.meta.url,
  name: 'Planning the workflow',
  timeLimit: 'checkMs',
  isSmall: ({ root, resolved, suite }) => weighsAtMost([root, resolved, suite], 32_768),
  run: link,
}
