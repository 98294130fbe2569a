import { type Catalog, pinsOf } from '../definitions/catalog.js'
import type { Choose } from '../definitions/live.js'
import type { Resolved, Revision } from '../definitions/references.js'
import type { Blueprint, PromptWorkflow, Setup } from '../executions/core/stored.js'
import { ByteCache, heapBytesOf, heapBytesOfConstant, MIB } from '../kernel/cache.js'
import { describeProblem, type Problem, refuseIfAny, ServiceError } from '../kernel/errors.js'
import { Fault } from '../kernel/faults.js'
import type { RunJob } from '../kernel/job.js'
import { type Limits, nameLimit } from '../kernel/limits.js'
import { quote } from '../kernel/wording.js'
import { type ModelDirectory, whyUnusable } from '../models/directory.js'
import type { SuiteDefinition } from '../suites/schema.js'
import { link, type Linked, linkJob } from './link.js'
import type { LinkRequest, Variation } from './linker.js'
import { workflowMentions } from './mentions.js'
import { type Program, RULES } from './program.js'
import type { WorkflowDefinition } from './schema.js'

type Choices = Pick<Blueprint, 'model' | 'judgeModel' | 'isGated'>

interface Dependencies {
  catalog: Catalog
  run: RunJob
  limits: Limits
  models: ModelDirectory
  services: string[]
  mcpServers: string[]
  destructiveTools: () => string[]
}

export function inWorkflow(workflowId: string, problem: Problem): Problem {
  return { path: '', message: `In the workflow ${quote(workflowId)} at ${describeProblem(problem)}` }
}

/** Turns workflows into programs. */
export class WorkflowService {
  readonly #deps: Dependencies
  readonly #linked = new ByteCache<Promise<Linked>>(64 * MIB)

  constructor(dependencies: Dependencies) {
    this.#deps = dependencies
  }

  /** For a definition that is about to be stored. */
  async review(definition: WorkflowDefinition, resolved: Resolved): Promise<Linked> {
    const { limits, models, run } = this.#deps
    const count = definition.steps.length + (definition.finally?.length ?? 0)
    if (count > limits.workflowSteps) {
      const message = `There are ${count} steps, more than ${nameLimit(limits, 'workflowSteps')}.`
      return {
        program: { flows: [], nodes: [], prices: {} },
        problems: [{ level: 'fault', path: '/steps', message }],
        inputs: [],
      }
    }
    const choices = { model: models.defaultModel, judgeModel: models.defaultModel, isGated: true }
    const request = this.#requestFor({ id: definition.id, revision: 0, definition }, resolved, choices)
    return run(linkJob, { ...request, destructiveTools: this.#deps.destructiveTools() })
  }

  /** Pins the live revision of all that the workflow reaches, or what `choose` says, and refuses it unless all is there. */
  async prepare(
    workflow: string | PromptWorkflow,
    { model = this.#deps.models.defaultModel, isGated }: { model?: string; isGated: boolean },
    choose?: Choose,
  ): Promise<{ blueprint: Blueprint; program: Program }> {
    const { catalog, models } = this.#deps
    const { resolved, ...root } =
      typeof workflow === 'string'
        ? await catalog.open<WorkflowDefinition>('workflow', workflow, choose)
        : {
            id: workflow.definition.id,
            ...workflow,
            resolved: await catalog.resolve(workflowMentions(workflow.definition), {}, choose),
          }
    const unusable = whyUnusable(model, models.providers)
    if (unusable) refuseIfAny([{ path: '/executionOptions/model', message: unusable }])

    const { id, revision } = root
    const blueprint = {
      workflow: typeof workflow === 'string' ? { id, revision } : root,
      pins: pinsOf(resolved),
      model,
      judgeModel: models.defaultModel,
      isGated,
      rules: RULES,
    }
    const { program, problems } = await this.#linkInTime(blueprint)
    refuseIfAny(
      problems.flatMap((problem) => (problem.level === 'advice' ? [] : inWorkflow(problem.workflowId ?? id, problem))),
    )
    return { blueprint, program }
  }

  /** A suite may mock what is not configured, so only a definition that is missing refuses it. */
  async prepareSuite(
    planned: Pick<Blueprint, 'workflow' | 'pins' | 'suite'>,
  ): Promise<{ blueprint: Blueprint; program: Program }> {
    const { workflow, pins, suite } = planned
    const { defaultModel: model, providers } = this.#deps.models
    refuseIfAny(
      (suite?.variants ?? []).flatMap((variant, index) => {
        const message = variant.model && whyUnusable(variant.model, providers)
        return message ? { path: `/variants/${index}/model`, message } : []
      }),
    )
    const blueprint = { workflow, pins, model, judgeModel: model, isGated: true, rules: RULES, suite }
    const { program, problems } = await this.#linkInTime(blueprint)
    const refusing = problems.filter(({ level, isUnregistered }) => level === 'fault' || isUnregistered)
    refuseIfAny(
      refusing.map((problem) =>
        problem.workflowId ? inWorkflow(problem.workflowId, problem) : { path: '', message: problem.message },
      ),
    )
    return { blueprint, program }
  }

  /**
   * For an execution that has begun, which must stay readable whatever has changed since. A provider that has been
   * removed fails the step that needs it, not this.
   */
  async restore(setup: Blueprint & Pick<Setup, 'fork'>): Promise<Program> {
    const { workflow, pins, model, judgeModel, isGated, rules = 1, suite } = setup
    // A fork keeps its source's rules, and is planned by those of the release that made it.
    const newest = Math.max(rules, setup.fork?.rules ?? 1)
    if (newest > RULES) {
      throw new ServiceError(
        'INTERNAL_SERVER_ERROR',
        `A later release of Stepgate started this execution, by version ${newest} of the rules. This one knows them up to version ${RULES}. Upgrade it.`,
      )
    }
    const blueprint = { workflow, pins, model, judgeModel, isGated, rules, suite }
    const { program } = await this.#linkInTime(blueprint).catch((error: unknown) => {
      if (!(error instanceof Fault && error.details.tooSlow)) throw error
      // It was linked in time once, so the machine is busier now, or the limit lower.
      return this.#linkOnce(blueprint, link)
    })
    return program
  }

  #linkInTime(blueprint: Blueprint): Promise<Linked> {
    return this.#linkOnce(blueprint, (request) => this.#deps.run(linkJob, request))
  }

  #linkOnce(blueprint: Blueprint, linkWith: (request: LinkRequest) => Promise<Linked> | Linked): Promise<Linked> {
    const key = JSON.stringify(blueprint)
    const cached = this.#linked.get(key)
    if (cached) return cached
    const linking = this.#pinnedRequest(blueprint).then(linkWith)
    this.#linked.set(key, linking, 0)
    linking.then(
      ({ program, problems }) => this.#linked.set(key, linking, heapBytesOfConstant(program) + heapBytesOf(problems)),
      () => this.#linked.delete(key),
    )
    return linking
  }

  async #pinnedRequest({ workflow, pins, suite: run, ...choices }: Blueprint): Promise<LinkRequest> {
    const { catalog } = this.#deps
    const request = this.#requestFor(await this.#revisionOf(workflow), await catalog.pinned(pins), choices)
    if (!run) return request
    const variations: Variation[] = []
    for (const { model, pins: own, workflow: tested } of run.variants)
      variations.push({
        model,
        resolved: await catalog.pinned(own),
        workflow: tested && (await this.#revisionOf(tested)),
      })
    const { definition } = (await catalog.revision('suite', run.id, run.revision)) as Revision<SuiteDefinition>
    return { ...request, suite: { definition, repeat: run.repeat, variations } }
  }

  async #revisionOf({ id, revision, definition }: Blueprint['workflow']): Promise<Revision<WorkflowDefinition>> {
    if (definition) return { id, revision, definition }
    return (await this.#deps.catalog.revision('workflow', id, revision)) as Revision<WorkflowDefinition>
  }

  #requestFor(root: Revision<WorkflowDefinition>, resolved: Resolved, choices: Choices): LinkRequest {
    const { models, services, mcpServers } = this.#deps
    const { model, judgeModel: defaultModel, isGated } = choices
    return { root, resolved, models: { ...models, defaultModel }, services, mcpServers, model, isGated }
  }
}
