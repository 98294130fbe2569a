import type { Catalog } from '../definitions/catalog.js'
import type { Announcement } from '../kernel/announcement.js'
import { type Clock, isoTime } from '../kernel/clock.js'
import { describeProblem, refuseIfAny } from '../kernel/errors.js'
import { Fault } from '../kernel/faults.js'
import { newId } from '../kernel/ids.js'
import type { RunJob } from '../kernel/job.js'
import type { JsonObject } from '../kernel/json.js'
import { type Page, type PageQuery, paginate } from '../kernel/paging.js'
import type { Message } from '../kernel/shapes.js'
import { quote } from '../kernel/wording.js'
import type { ModelDirectory } from '../models/directory.js'
import { checkGateJob, readVerdictJob } from './jobs.js'
import { type Verdict, VERDICT_SCHEMA } from './judge.js'
import { linkGate } from './link.js'
import type { GateMetrics } from './metrics.js'
import type { Evaluation, GateDefinition, PastEvaluation } from './schema.js'
import { isQuestion, scoreGate, withoutContent } from './score.js'
import type { EvaluationStore } from './store.js'
import type { EvaluationContext } from './subject.js'

/** Gives a model's answer, or rejects with a `Fault`. */
export type Judge = (request: {
  model: string
  messages: Message[]
  jsonSchema: JsonObject
  signal: AbortSignal
}) => Promise<string>

interface Dependencies {
  catalog: Catalog
  store: EvaluationStore
  models: ModelDirectory
  judge: Judge
  run: RunJob
  clock: Clock
  announce: (announcements: Announcement[]) => void
}

/** Judges content outside any execution. */
export class GateService {
  readonly #deps: Dependencies

  constructor(dependencies: Dependencies) {
    this.#deps = dependencies
  }

  async evaluate(reference: string, context: EvaluationContext, call: { signal: AbortSignal }): Promise<Evaluation> {
    const evaluation = await this.judge(reference, context, call)
    await this.#deps.store.record({ evaluation: withoutContent(evaluation) })
    const { timestamp: time, gateId, evaluationId, passed, overallScore, hints } = evaluation
    this.#deps.announce([{ type: 'gate.evaluated', time, gateId, evaluationId, passed, overallScore, hints }])
    return evaluation
  }

  /** Records nothing. */
  async judge(reference: string, context: EvaluationContext, call: { signal: AbortSignal }): Promise<Evaluation> {
    const { catalog, models, run, clock } = this.#deps
    const found = await catalog.open<GateDefinition>('gate', reference)
    const { gate, missing } = linkGate(found, found.resolved, models)
    refuseIfAny(
      missing.map((problem) => ({ path: '', message: `In the gate ${quote(gate.id)} at ${describeProblem(problem)}` })),
    )

    const checks = await run(checkGateJob, { gate, context })
    const asked = checks
      .filter(isQuestion)
      .map(({ messages }, index) => this.#ask(gate.judges[index] ?? '', messages, call.signal))
    const scores = scoreGate(gate.definition, checks, await Promise.all(asked))
    return {
      gateId: gate.id,
      revision: gate.revision,
      evaluationId: newId('eval'),
      ...scores,
      timestamp: isoTime(clock.now()),
    }
  }

  async history(gateId: string, query: PageQuery): Promise<Page<PastEvaluation>> {
    const { evaluations: total } = await this.metrics(gateId)
    return paginate<PastEvaluation, string>(query, {
      keyType: 'string',
      keyOf: (row) => row.evaluationId,
      read: async (window) => ({ rows: await this.#deps.store.list(gateId, window), total }),
    })
  }

  async metrics(gateId: string): Promise<GateMetrics> {
    await this.#deps.catalog.open('gate', gateId)
    return this.#deps.store.metrics(gateId)
  }

  async #ask(model: string, messages: Message[], signal: AbortSignal): Promise<Verdict> {
    const answer = await this.#deps.judge({ model, messages, jsonSchema: VERDICT_SCHEMA, signal })
    const reading = await this.#deps.run(readVerdictJob, { answer, messages })
    if ('verdict' in reading) return reading.verdict
    throw new Fault('validation_error', `The judge ${quote(model)} gave no verdict. ${reading.complaints.join(' ')}`)
  }
}
