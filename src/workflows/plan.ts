import type { Problem } from '../kernel/errors.js'
import { nearest, quote } from '../kernel/wording.js'
import { at, invert, sortTopologically } from './graph.js'
import type { ExecutionPlan, WorkflowDefinition } from './schema.js'
import { ownTimeoutOf, type Step } from './step-schemas.js'

const MOST_SUGGESTIONS = 100

export interface PlannedStep {
  step: Step
  /** A JSON pointer to where it is written. */
  path: string
  /** Positions in the topological order, as the step lists them. */
  dependencies: number[]
}

export function noSuchStep(id: string, ids: Iterable<string>): string {
  const likely = nearest(id, ids)
  return `There is no step ${quote(id)}.${likely ? ` Did you mean ${quote(likely)}?` : ''}`
}

/** For each step, the indexes of those it depends on. */
function resolveDependencies(steps: Step[], problems: Problem[]): number[][] {
  const indexes = new Map<string, number>()
  for (const [index, { id }] of steps.entries()) {
    const twin = indexes.get(id)
    if (twin === undefined) indexes.set(id, index)
    else
      problems.push({
        path: `/steps/${index}/id`,
        message: `The id ${quote(id)} is already that of step ${twin}, counting from 0.`,
      })
  }
  return steps.map(({ dependencies }, index) => {
    const found = dependencies?.flatMap((id, place) => {
      const dependency = indexes.get(id)
      if (dependency !== undefined) return dependency
      const message = noSuchStep(id, problems.length < MOST_SUGGESTIONS ? indexes.keys() : [])
      problems.push({ path: `/steps/${index}/dependencies/${place}`, message })
      return []
    })
    return found ? [...new Set(found)] : index > 0 ? [index - 1] : []
  })
}

function describeCycle(steps: Step[], cycle: number[]): Problem {
  const members = cycle.map((index) => at(steps, index))
  const implicit = members.find(({ dependencies }) => dependencies === undefined)
  const aside = implicit
    ? ` The step ${quote(implicit.id)} has no \`dependencies\`, so it follows the one written before it.`
    : ''
  const ids = [...members, at(members, 0)].map(({ id }) => id)
  return {
    path: `/steps/${at(cycle, 0)}/dependencies`,
    message: `These steps depend on each other in a cycle: ${ids.join(' -> ')}.${aside}`,
  }
}

/** The steps in topological order, or why they have none. */
export function orderSteps(steps: Step[]): { planned: PlannedStep[] } | { problems: Problem[] } {
  const problems: Problem[] = []
  const needs = resolveDependencies(steps, problems)
  const sorted = sortTopologically(needs)
  if ('cycle' in sorted) problems.push(describeCycle(steps, sorted.cycle))
  if ('cycle' in sorted || problems.length > 0) return { problems }

  const positions: number[] = []
  for (const [position, index] of sorted.order.entries()) positions[index] = position
  const planned = sorted.order.map((index) => ({
    step: at(steps, index),
    path: `/steps/${index}`,
    dependencies: at(needs, index).map((each) => at(positions, each)),
  }))
  return { planned }
}

/** The positions of the steps on which none depends. */
export function lastStepsOf(planned: PlannedStep[]): number[] {
  const dependents = invert(planned.map(({ dependencies }) => dependencies))
  return dependents.flatMap((each, position) => (each.length === 0 ? position : []))
}

function statedTimeout(step: Step, defaults: WorkflowDefinition['defaults']): number {
  return ownTimeoutOf(step) ?? (step.type === 'prompt' ? defaults?.timeout : undefined) ?? 0
}

export function describePlan(planned: PlannedStep[], defaults: WorkflowDefinition['defaults']): ExecutionPlan {
  const depths: number[] = []
  const finishes: number[] = []
  const groups: string[][] = []
  for (const { step, dependencies } of planned) {
    const most = (figures: number[]): number => dependencies.reduce((max, each) => Math.max(max, at(figures, each)), 0)
    const depth = most(depths) + 1
    depths.push(depth)
    finishes.push(most(finishes) + statedTimeout(step, defaults))
    ;(groups[depth - 1] ??= []).push(step.id)
  }
  return {
    topologicalOrder: planned.map(({ step }) => step.id),
    parallelGroups: groups.filter((group) => group.length > 1),
    estimatedDuration: finishes.reduce((max, each) => Math.max(max, each), 0),
  }
}
