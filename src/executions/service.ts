import type { Catalog } from '../definitions/catalog.js'
import type { Choose } from '../definitions/live.js'
import { isOutage, ServiceError } from '../kernel/errors.js'
import { newId } from '../kernel/ids.js'
import type { RunJob } from '../kernel/job.js'
import type { Call } from '../kernel/operation.js'
import { refuseOtherRuntime } from '../kernel/runtime.js'
import type { Runtime } from '../kernel/shapes.js'
import { quote, quoteAll } from '../kernel/wording.js'
import type { PromptService, Runnable } from '../prompts/service.js'
import { at } from '../workflows/graph.js'
import type { Program } from '../workflows/program.js'
import type { Budget, WorkflowDefinition } from '../workflows/schema.js'
import type { WorkflowService } from '../workflows/service.js'
import { askedBudgetOf, budgetFor } from './asked-budget.js'
import { chooseForFork, onEachSide, prepareDrawn } from './canary.js'
import { rootIdOf } from './core/ids.js'
import type { Request } from './core/inputs.js'
import { ROOT, scopeAt, type State, statusOf } from './core/state.js'
import type { Blueprint, Setup } from './core/stored.js'
import type { Driver, Started } from './driver.js'
import { AlreadyForked, type ForkRequest, inputsOf, prepareFork, takeOverValues, warningsOf } from './forking.js'
import { checkResults, findEditable } from './given-results.js'
import { findEarlier, idempotencyOf, type Repeatable } from './idempotency.js'
import { checkInputs, type Inputs } from './inputs.js'
import type { LogStore } from './log-store.js'
import { overrideInBudget, overrideInOptions } from './overrides.js'
import type { Queue } from './queue/service.js'
import { describeFork, type ForkPlan } from './reading/fork-plan.js'
import { type StepFigures, stepFiguresOf } from './reading/metrics.js'
import type { Readings } from './readings.js'
import { noSuchExecution } from './replay.js'
import type { ExecuteRequest, ExecutionOptions } from './schema.js'
import type { ExecutionStore } from './store.js'
import { refuseUnpriced, refuseUnrunnable } from './unrunnable.js'
import { Stash, type Values } from './values.js'

interface Dependencies {
  driver: Driver
  readings: Readings
  log: LogStore
  store: ExecutionStore
  values: Values
  catalog: Catalog
  workflows: WorkflowService
  prompts: PromptService
  queue: Queue
  run: RunJob
}

export interface Origin extends Repeatable, Pick<Call, 'audit' | 'traceparent'> {
  runtime?: Runtime
  trigger?: Setup['trigger']
  failsFast?: boolean
}

interface Prepared {
  setup: Setup
  program: Program
  inputs: Inputs
  stash: Stash
  /** For the audit log, after the execution's id. */
  note?: string
}

type FindRunnable = (choose: Choose) => Promise<Runnable> | Runnable
type ForkBasis = Pick<Prepared, 'setup' | 'program'> & { source: State; latest?: Program }

function notEnded(executionId: string, status: string, what: string): ServiceError {
  return new ServiceError(
    'INVALID_OPERATION',
    `The execution ${quote(executionId)} is ${status}, and only one that has ended can be ${what}. Cancel it first.`,
  )
}

/** Everything that starts, steers or erases an execution. */
export class ExecutionService {
  readonly #deps: Dependencies

  constructor(dependencies: Dependencies) {
    this.#deps = dependencies
  }

  /** Resolves once the execution is on disk. `find` is not called for a request that has been seen before. */
  execute(find: FindRunnable, request: ExecuteRequest, origin: Origin): Promise<Started> {
    const { labels = {}, executionOptions: options = {} } = request
    const prepare = async (choose: Choose): Promise<Prepared> => {
      const { workflow, inputs } = await find(choose)
      const choices = { model: options.model, isGated: options.gateValidation ?? true }
      const { blueprint, program } = await this.#deps.workflows.prepare(workflow, choices, choose)
      const { runtime } = origin
      const setup = {
        runtime,
        stepConfirmation: options.stepConfirmation ?? runtime === 'cli',
        timeoutMs: options.timeout,
        skipsCache: options.cache === false || undefined,
        budget: budgetFor(program, options.budget),
        labels,
        ...blueprint,
      }
      refuseUnrunnable(program, setup)
      return { setup, program, inputs: await checkInputs(program, inputs, this.#deps.run), stash: new Stash() }
    }
    return this.startOnce(origin, () =>
      prepareDrawn(options.releaseKey, prepare, ({ program, inputs }) =>
        this.#deps.queue.keyOf(program, inputs.values),
      ),
    )
  }

  async fork(
    executionId: string,
    { fromStep, useLatest, results = {}, mustBeFirst }: ForkRequest,
    origin: Origin,
  ): Promise<Started> {
    const started = await this.startOnce(origin, async () => {
      // The fork's first commit decides this. One that is turned down there comes here again.
      if (mustBeFirst && !(await this.#deps.store.isUnforked(executionId))) throw new AlreadyForked()
      const { source, setup, program, latest } = await this.#forkBasis(executionId, useLatest, origin.actor)
      await checkResults(results, { program, limits: source.limits, run: this.#deps.run })
      const choices = { fromStep, latest, results, by: origin.actor.name }
      const { fork, inputs, stash } = await prepareFork(source, choices, this.#deps)
      await takeOverValues(fork, stash, this.#deps.log)
      const names = Object.keys(results)
      const note = names.length > 0 ? `with results for ${quoteAll(names)}` : undefined
      return { setup: { ...setup, fork: { ...fork, mustBeFirst } }, program, inputs, stash, note }
    })
    // A repeat of the request is warned too, since the first reply may have been lost.
    return { ...started, warnings: started.warnings ?? (await this.#readRoot(started.executionId, warningsOf)) }
  }

  /** What `fork` would do, with the `changed` steps given results. */
  async planFork(
    executionId: string,
    { fromStep, useLatest, changed = [] }: Omit<ForkRequest, 'results'> & { changed?: string[] },
    actor: Origin['actor'],
  ): Promise<{ data: ForkPlan; warnings?: string[] }> {
    const { source, program, latest, ...basis } = await this.#forkBasis(executionId, useLatest, actor)
    findEditable(program, changed, (name) => `/changed/${changed.indexOf(name)}`)
    const results = Object.fromEntries(changed.map((name) => [name, null]))
    const { fork } = await prepareFork(source, { fromStep, latest, results, by: actor.name }, this.#deps)
    const setup = { ...basis.setup, fork }
    return { data: describeFork(source, program, setup), warnings: warningsOf({ setup, program }) }
  }

  /** The draw comes later, so a budget is compared with that of every revision which the execution may get. */
  async overrideInStart(
    find: FindRunnable,
    { gateValidation = true, budget, releaseKey }: ExecutionOptions = {},
  ): Promise<string | undefined> {
    const budgetOn = async (choose: Choose): Promise<Budget | undefined> => {
      const { workflow } = await find(choose)
      if (typeof workflow !== 'string') return workflow.definition.budget
      return (await this.#deps.catalog.open<WorkflowDefinition>('workflow', workflow, choose)).definition.budget
    }
    return overrideInOptions(gateValidation, budget, budget ? await onEachSide(releaseKey, budgetOn) : [])
  }

  /** A fork takes over its source's options, so they are weighed again. */
  async overrideInFork(executionId: string, { useLatest, results = {} }: ForkRequest): Promise<string | undefined> {
    if (Object.keys(results).length > 0) return "change a step's result"
    const { source, asked } = await this.#readRoot(executionId, (state) => ({
      source: state,
      asked: askedBudgetOf(state),
    }))
    const { program } = asked && useLatest ? await this.#prepareLatest(source) : source
    return overrideInOptions(source.setup.isGated, asked, [at(program.flows, 0).budget])
  }

  async overrideInResume(executionId: string, budget: Budget | undefined): Promise<string | undefined> {
    return budget && this.#readRoot(executionId, (state) => overrideInBudget(budget, [scopeAt(state, ROOT).budget]))
  }

  async steer(executionId: string, request: Request & { type: 'pause' | 'resume' | 'cancel' }): Promise<void> {
    const budget = request.type === 'resume' ? request.budget : undefined
    // The log is read only to refuse a child, or to look for prices.
    if (executionId !== rootIdOf(executionId) || budget?.maxCost !== undefined) {
      await this.#readRoot(executionId, ({ program }) => refuseUnpriced(program, budget, '/budget/maxCost'))
    }
    await this.#deps.driver.send(executionId, request)
  }

  async signal(executionId: string, name: string, body: unknown, origin: Origin): Promise<void> {
    const { readings, driver } = this.#deps
    const rootId = rootIdOf(executionId)
    const to = executionId === rootId ? undefined : await readings.read(executionId, ({ scope }) => scope.path)
    const stash = new Stash()
    const value = stash.put(body)
    const idempotency = idempotencyOf(origin)
    await driver.send(rootId, { type: 'signal', name, value, to, idempotency, bytes: stash.bytes }, stash)
  }

  async erase(executionId: string): Promise<void> {
    if (executionId !== rootIdOf(executionId)) await this.#readRoot(executionId, () => {})
    if (!(await this.eraseUnscrubbed(executionId))) throw noSuchExecution(executionId)
    await this.#deps.log.scrub()
  }

  /** Erases up to `limit` of those that ended before `time`, and tells how many. */
  readonly removeOlder = async (time: number, limit: number): Promise<number> => {
    const rootIds = await this.#deps.store.idsEndedBefore(time, limit)
    const outcomes = await Promise.allSettled(rootIds.map((rootId) => this.eraseUnscrubbed(rootId)))
    const failure = outcomes.find((outcome) => outcome.status === 'rejected')
    if (failure) throw failure.reason
    return rootIds.length
  }

  /** Tells whether it was still there. The caller scrubs the disk, once for all that it erases. */
  async eraseUnscrubbed(rootId: string): Promise<boolean> {
    const { store, log, readings } = this.#deps
    const summary = await store.summaryOf(rootId)
    if (!summary) return false
    if (!summary.endTime) throw notEnded(rootId, summary.status, 'erased')
    const wasThere = await log.erase(summary, (await log.stepFiguresOf(rootId)) ?? (await this.#replayFigures(rootId)))
    readings.forget(rootId)
    return wasThere
  }

  /** Works out the figures of an execution that ended under release 1.0.0. If its log cannot be read, its steps stay in the metrics. */
  #replayFigures(rootId: string): Promise<StepFigures[]> {
    return this.#readRoot(rootId, stepFiguresOf).catch((error: unknown) => {
      if (isOutage(error)) throw error
      return []
    })
  }

  /** `prepare` is not called for a request that has been seen before. */
  async startOnce(origin: Origin, prepare: () => Promise<Prepared>): Promise<Started> {
    const idempotency = idempotencyOf(origin)
    const earlier = idempotency && (await findEarlier(this.#deps.store, idempotency))
    if (earlier) return { executionId: earlier }

    const { setup, program, inputs, stash, note } = await prepare()
    const { trigger, traceparent, failsFast } = origin
    const queue = await this.#deps.queue.placeFor(program, inputs.values, { trigger })
    const defaulted = inputs.defaulted.length > 0 ? stash.put(inputs.defaulted) : undefined
    const executionId = newId('exec')
    if (origin.audit) origin.audit.detail = note ? `${executionId}, ${note}` : executionId
    const started = await this.#deps.driver.start({
      executionId,
      setup: Object.assign(setup, { traceparent, defaulted, trigger, queue, failsFast }),
      program,
      inputs: stash.put(inputs.values),
      stash,
      idempotency,
    })
    if (!started && trigger?.kind === 'schedule')
      throw new ServiceError('CONFLICT', `The time ${trigger.time} cannot be started as its schedule now stands.`)
    if (!started && origin.ticketId) throw new ServiceError('UNAVAILABLE', 'Another request came first. Try again.')
    // Another request got in between. It had the same key, and is now there to be found, or it filled the queue.
    if (!started) return this.startOnce(origin, prepare)
    if (queue) await this.#deps.queue.admitIfCalled(executionId)
    return { warnings: warningsOf({ setup, program }), ...started }
  }

  async #prepareLatest(source: State): Promise<{ blueprint: Blueprint; program: Program }> {
    const { workflows, prompts, values } = this.#deps
    const { id, prompt, revision, definition } = source.setup.workflow
    const choose = chooseForFork(source.setup, scopeAt(source, ROOT).executionId)
    const remade =
      prompt && (await prompts.toRunnable(prompt.id, (await inputsOf(source, values)).values, prompt.mode, choose))
    return workflows.prepare(remade?.workflow ?? (definition ? { revision, definition } : id), source.setup, choose)
  }

  #readRoot<Result>(executionId: string, take: (state: State) => Result): Promise<Result> {
    return this.#deps.readings.read(executionId, ({ state, scope }) => {
      if (scope.path === ROOT) return take(state)
      throw new ServiceError(
        'INVALID_OPERATION',
        `The execution ${quote(executionId)} is a child. Do this to its root, ${rootIdOf(executionId)}.`,
      )
    })
  }

  async #forkBasis(executionId: string, useLatest: boolean | undefined, actor: Origin['actor']): Promise<ForkBasis> {
    // The state of an execution that has ended no longer changes, so it may be kept across a wait.
    const source = await this.#readRoot(executionId, (state) => {
      const root = scopeAt(state, ROOT)
      if (state.setup.suite)
        throw new ServiceError('INVALID_OPERATION', "A suite's run cannot be forked. Run the suite again.")
      if (root.end) return state
      throw notEnded(executionId, statusOf(state, root), 'forked')
    })
    refuseOtherRuntime(actor, source.setup.runtime ?? 'server')
    const latest = useLatest ? await this.#prepareLatest(source) : undefined
    const program = latest?.program ?? source.program
    const budget = budgetFor(program, askedBudgetOf(source))
    // What a fork copies costs nothing and needs no repair, so it would flatter a release's figures.
    const setup = { ...source.setup, ...latest?.blueprint, budget, releases: undefined }
    refuseUnrunnable(program, setup)
    return { source, setup, program, latest: latest?.program }
  }
}
