import { LRUCache } from 'lru-cache'
import { type Catalog, type Pins, pinsOf } from '../definitions/catalog.js'
import type { Resolved, Revision } from '../definitions/references.js'
import { describeProblem, type Problem, refuseIfAny } from '../kernel/errors.js'
import type { RunJob } from '../kernel/job.js'
import { type Limits, nameLimit } from '../kernel/limits.js'
import { quote } from '../kernel/wording.js'
import { type ModelDirectory, whyUnusable } from '../models/directory.js'
import { type Linked, linkJob } from './link.js'
import { workflowMentions } from './mentions.js'
import type { Program } from './program.js'
import type { WorkflowDefinition } from './schema.js'

/** All that is needed to link the same program again. An execution's log keeps it. */
export interface Blueprint {
  /** With its `definition` only when that is not registered, as when a prompt is executed. */
  workflow: { id: string; revision: number; definition?: WorkflowDefinition }
  pins: Pins
  /** For prompt steps that name none. */
  model: string
  isGated: boolean
}

interface Dependencies {
  catalog: Catalog
  run: RunJob
  limits: Limits
  models: ModelDirectory
  services: string[]
  mcpServers: string[]
}

export function inWorkflow(workflowId: string, problem: Problem): Problem {
  return { path: '', message: `In the workflow ${quote(workflowId)} at ${describeProblem(problem)}` }
}

/** Turns workflows into programs. */
export class WorkflowService {
  readonly #deps: Dependencies
  /** Sized in nodes. */
  readonly #linked = new LRUCache<string, Promise<Linked>>({ maxSize: 100_000 })

  constructor(dependencies: Dependencies) {
    this.#deps = dependencies
  }

  /** For a definition that is about to be stored. */
  async review(definition: WorkflowDefinition, resolved: Resolved): Promise<Linked> {
    const { limits, models } = this.#deps
    if (definition.steps.length > limits.workflowSteps) {
      const message = `There are ${definition.steps.length} steps, more than ${nameLimit(limits, 'workflowSteps')}.`
      return { program: { flows: [], nodes: [], prices: {} }, problems: [{ level: 'fault', path: '/steps', message }] }
    }
    return this.#link({ id: definition.id, revision: 0, definition }, resolved, {
      model: models.defaultModel,
      isGated: true,
    })
  }

  /** Pins the newest revision of all that the workflow reaches, and refuses it unless all is there. */
  async prepare(
    workflow: string | { revision: number; definition: WorkflowDefinition },
    { model = this.#deps.models.defaultModel, isGated }: { model?: string; isGated: boolean },
  ): Promise<{ blueprint: Blueprint; program: Program }> {
    const { catalog, models } = this.#deps
    const { resolved, ...root } =
      typeof workflow === 'string'
        ? await catalog.open<WorkflowDefinition>('workflow', workflow)
        : {
            id: workflow.definition.id,
            ...workflow,
            resolved: await catalog.resolve(workflowMentions(workflow.definition)),
          }
    const unusable = whyUnusable(model, models.providers)
    if (unusable) refuseIfAny([{ path: '/executionOptions/model', message: unusable }])

    const { id, revision } = root
    const blueprint = {
      workflow: typeof workflow === 'string' ? { id, revision } : root,
      pins: pinsOf(resolved),
      model,
      isGated,
    }
    const { program, problems } = await this.#linkOnce(blueprint)
    refuseIfAny(
      problems.flatMap((problem) => (problem.level === 'advice' ? [] : inWorkflow(problem.workflowId ?? id, problem))),
    )
    return { blueprint, program }
  }

  /** For an execution that has begun. A provider that has since been removed fails the step that needs it, not this. */
  async restore(blueprint: Blueprint): Promise<Program> {
    return (await this.#linkOnce(blueprint)).program
  }

  #linkOnce(blueprint: Blueprint): Promise<Linked> {
    const key = JSON.stringify(blueprint)
    const cached = this.#linked.get(key)
    if (cached) return cached
    const linking = this.#linkPinned(blueprint)
    this.#linked.set(key, linking, { size: 1 })
    linking.then(
      // A new promise, since the cache keeps the old size for the same value.
      (linked) => this.#linked.set(key, Promise.resolve(linked), { size: linked.program.nodes.length + 20 }),
      () => this.#linked.delete(key),
    )
    return linking
  }

  async #linkPinned({ workflow: { id, revision, definition }, pins, ...options }: Blueprint): Promise<Linked> {
    const { catalog } = this.#deps
    const root = definition
      ? { id, revision, definition }
      : ((await catalog.revision('workflow', id, revision)) as Revision<WorkflowDefinition>)
    return this.#link(root, await catalog.pinned(pins), options)
  }

  #link(
    root: Revision<WorkflowDefinition>,
    resolved: Resolved,
    options: Pick<Blueprint, 'model' | 'isGated'>,
  ): Promise<Linked> {
    const { run, models, services, mcpServers } = this.#deps
    return run(linkJob, { root, resolved, models, services, mcpServers, ...options })
  }
}
