// Runs suites. A run is an ordinary root execution, of a workflow that is made for it.
import { type Catalog, pinsOf } from '../../definitions/catalog.js'
import { chooseLive, chooseNewest } from '../../definitions/live.js'
import {
  keyOf,
  type Mention,
  notRegistered,
  parseReference,
  type Resolved,
  type Revision,
} from '../../definitions/references.js'
import { invalid, refuseIfAny, ServiceError } from '../../kernel/errors.js'
import { type Limits, nameLimit } from '../../kernel/limits.js'
import type { Call } from '../../kernel/operation.js'
import { type Page, type PageQuery, paginate, paginateByPosition } from '../../kernel/paging.js'
import { quote } from '../../kernel/wording.js'
import type { PromptDefinition } from '../../prompts/schema.js'
import { workflowOf } from '../../prompts/to-workflow.js'
import { gatesOf, subjectsOf } from '../../suites/inspect.js'
import type { SuiteDefinition } from '../../suites/schema.js'
import { workflowOfSuite } from '../steps/link-case.js'
import { workflowMentions } from '../../workflows/mentions.js'
import type { WorkflowService } from '../../workflows/service.js'
import { ROOT, type State } from '../core/state.js'
import type { Blueprint, Variant } from '../core/stored.js'
import type { ExecutionReader } from '../reader.js'
import type { Readings } from '../readings.js'
import type { ExecutionService, Origin } from '../service.js'
import { refuseUnpriced } from '../unrunnable.js'
import { Stash, type Values } from '../values.js'
import { type CaseFilter, casesMatching } from './matching.js'
import { describeCase, describeRun, type Tested, testedBy } from './report.js'
import type { CaseReport, RunReport, RunRequest } from './schema.js'
import type { SuiteRunStore } from './store.js'

type AskedVariant = NonNullable<RunRequest['variants']>[number]

interface Dependencies {
  catalog: Catalog
  workflows: WorkflowService
  executions: ExecutionService
  reader: ExecutionReader
  readings: Readings
  values: Values
  store: SuiteRunStore
  limits: Limits
}

function find(mention: Mention, resolved: Resolved): Revision {
  const found = resolved[keyOf(mention)]
  if (!found) throw invalid([{ path: '', message: notRegistered(mention) }])
  return found
}

/** What a case of the suite runs. The result of a prompt's is its answer. */
export function testedWorkflowOf(subject: Mention, resolved: Resolved): Blueprint['workflow'] | undefined {
  const found = find(subject, resolved)
  if (subject.kind !== 'prompt') return subject.kind === 'gate' ? undefined : { id: found.id, revision: found.revision }
  const prompt = found as Revision<PromptDefinition>
  const mode = prompt.definition.executionMode ?? 'auto'
  const made = workflowOf(prompt, mode)
  if (typeof made === 'string') return testedWorkflowOf({ kind: 'workflow', reference: made }, resolved)
  const definition = { ...made, result: '{{ previous }}' }
  return { id: made.id, revision: found.revision, definition, prompt: { id: found.id, mode } }
}

export class SuiteRunService {
  readonly #deps: Dependencies

  constructor(dependencies: Dependencies) {
    this.#deps = dependencies
  }

  /** Gives the run's id, once it is on disk. */
  async start(reference: string, request: RunRequest, origin: Origin): Promise<string> {
    const { executions, workflows } = this.#deps
    const started = await executions.startOnce(origin, async () => {
      const { blueprint, program } = await workflows.prepareSuite(await this.#plan(reference, request))
      const budget = request.budget && { ...request.budget, onExceeded: 'fail' as const }
      refuseUnpriced(program, budget, '/budget/maxCost')
      const setup = { ...blueprint, budget, stepConfirmation: false, isIsolated: true, labels: {} }
      return { setup, program, inputs: { values: {}, defaulted: [] }, stash: new Stash() }
    })
    return started.executionId
  }

  /** Holds the reply for up to `waitMs`, while the run is under way. */
  async get(runId: string, call: Call, waitMs = 0): Promise<RunReport> {
    const report = await this.#read(runId, describeRun)
    if (report.status !== 'running' || waitMs === 0) return report
    await this.#deps.reader.waitFor(runId, call, waitMs)
    return this.#read(runId, describeRun)
  }

  async cancel(runId: string): Promise<void> {
    await this.#read(runId, () => {})
    await this.#deps.executions.steer(runId, { type: 'cancel', undo: false })
  }

  listRuns(suiteId: string, query: PageQuery): Promise<Page<RunReport>> {
    return paginate<RunReport, string>(query, {
      keyType: 'string',
      keyOf: (row) => row.runId,
      read: async (window) => {
        const { rows, total } = await this.#deps.store.list(suiteId, window)
        if (total === 0) await this.#deps.catalog.open('suite', suiteId)
        const reports = rows.map(async ({ runId, report }) => report ?? this.#read(runId, describeRun))
        return { rows: await Promise.all(reports), total }
      },
    })
  }

  /** Lists the cases that have ended, by variant and then in the suite's order. */
  listCases(runId: string, { passed, variant, caseId, ...query }: CaseFilter & PageQuery): Promise<Page<CaseReport>> {
    return paginateByPosition(query, async (start, end) => {
      const { rows, total } = await this.#read(runId, (state, tested) => {
        const matching = casesMatching(state, tested, { passed, variant, caseId })
        return { rows: matching.slice(start, end).map((each) => describeCase(state, each)), total: matching.length }
      })
      const values = await this.#deps.values.readerFor(runId)(rows.map(({ refs }) => ({ list: refs })))
      const described = rows.map(({ refs: _refs, reasons, ...row }, index) => {
        const [result, unmet] = values[index] as [unknown, string[] | null]
        return { ...row, reasons: [...(unmet ?? []), ...reasons], result }
      })
      return { rows: described, total }
    })
  }

  #read<Result>(runId: string, take: (state: State, tested: Tested) => Result): Promise<Result> {
    return this.#deps.readings.read(runId, ({ state, scope }) => {
      const tested = scope.path === ROOT ? testedBy(state) : undefined
      if (!tested) throw new ServiceError('NOT_FOUND', `The execution ${quote(runId)} is not a run of a suite.`)
      return take(state, tested)
    })
  }

  async #plan(reference: string, request: RunRequest): Promise<Pick<Blueprint, 'workflow' | 'pins' | 'suite'>> {
    const { catalog, limits } = this.#deps
    const { variants: asked = [{ name: 'latest' }], repeat = 1 } = request
    const { id, revision, definition: suite } = await catalog.open<SuiteDefinition>('suite', reference)
    const tries = suite.cases.length * repeat
    if (tries > limits.loopItems)
      refuseIfAny([
        { path: '/repeat', message: `That makes ${tries} tries, more than ${nameLimit(limits, 'loopItems')}.` },
      ])
    const twin = asked.findIndex(({ name }, index) => asked.findIndex((other) => other.name === name) < index)
    if (twin !== -1) refuseIfAny([{ path: `/variants/${twin}/name`, message: 'Another variant has this name.' }])

    const variants: Variant[] = []
    for (const each of asked) variants.push(await this.#planVariant(suite, each))
    // A confined key reaches a run by the id of its root's workflow.
    const rootId = suite.workflowId === undefined ? `${id.slice(0, 122)}-suite` : parseReference(suite.workflowId).id
    return {
      workflow: { id: rootId, revision, definition: workflowOfSuite(rootId, variants.length, tries) },
      pins: pinsOf(await catalog.resolve(gatesOf(suite))),
      suite: { id, revision, repeat, variants },
    }
  }

  async #planVariant(suite: SuiteDefinition, { name, model, revisions }: AskedVariant): Promise<Variant> {
    const { catalog } = this.#deps
    const subjects = subjectsOf(suite)
    const choose = revisions === 'released' ? chooseLive : chooseNewest
    const resolved = await catalog.resolve(subjects, {}, choose)
    const workflow = subjects[0] && testedWorkflowOf(subjects[0], resolved)
    const made = workflow?.definition ? await catalog.resolve(workflowMentions(workflow.definition), {}, choose) : {}
    return { name, model, pins: pinsOf({ ...made, ...resolved }), workflow }
  }
}
