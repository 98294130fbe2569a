import type { Catalog } from '../definitions/catalog.js'
import { keyOf, type Resolved, type Revision } from '../definitions/references.js'
import type { Announcement } from '../kernel/announcement.js'
import { type Clock, isoTime } from '../kernel/clock.js'
import { describeProblem, refusalsAmong, refuseIfAny, under } from '../kernel/errors.js'
import { Fault } from '../kernel/faults.js'
import { newId } from '../kernel/ids.js'
import type { RunJob } from '../kernel/job.js'
import type { JsonObject } from '../kernel/json.js'
import type { DirectCall, Privilege } from '../kernel/operation.js'
import { type Page, type PageQuery, paginate } from '../kernel/paging.js'
import type { Message, Usage } from '../kernel/shapes.js'
import { quote } from '../kernel/wording.js'
import { addUsage, NO_USAGE } from '../models/usage.js'
import { inspectFieldsJob } from '../templates/jobs.js'
import type { ResponseSchema } from '../templates/schema.js'
import { DIRECT_TIMEOUT_MS } from '../tools/direct-retries.js'
import type { Service } from '../tools/schema.js'
import { checkDirectly } from './direct-check.js'
import { checkGateJob, inspectGateJob, readVerdictJob } from './jobs.js'
import { type Verdict, VERDICT_SCHEMA } from './judge.js'
import { calleeOf, type Configured, gateMentions, type LinkedGate, linkGate, servicesOf } from './link.js'
import type { GateMetrics } from './metrics.js'
import type { Callers } from './outside-check.js'
import type { Evaluation, GateDefinition, PastEvaluation } from './schema.js'
import { type Check, isQuestion, isReferral, scoreGate, withoutContent } from './score.js'
import type { EvaluationStore } from './store.js'
import type { EvaluationContext } from './subject.js'

/** Gives a model's answer, or rejects with a `Fault`. */
export type Judge = (request: {
  model: string
  messages: Message[]
  jsonSchema: JsonObject
  signal: AbortSignal
  traceparent?: string
}) => Promise<{ text: string; usage: Usage }>

interface Dependencies {
  catalog: Catalog
  store: EvaluationStore
  configured: Configured
  services: Record<string, Service>
  callers: Callers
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

  async evaluate(reference: string, context: EvaluationContext, call: DirectCall): Promise<Evaluation> {
    const evaluation = await this.judge(reference, context, call)
    await this.#deps.store.record({ evaluation: withoutContent(evaluation) })
    const { timestamp: time, gateId, evaluationId, passed, overallScore, hints } = evaluation
    this.#deps.announce([{ type: 'gate.evaluated', time, gateId, evaluationId, passed, overallScore, hints }])
    return evaluation
  }

  /** Records nothing. */
  async judge(reference: string, context: EvaluationContext, call: DirectCall): Promise<Evaluation> {
    const found = await this.#deps.catalog.open<GateDefinition>('gate', reference)
    return this.#judge(found, found.resolved, context, call)
  }

  privilegeToJudge(reference: string): Promise<Privilege | undefined> {
    return this.#deps.catalog.privilegeToUse({ kind: 'gate', reference })
  }

  /** With a gate that is not stored, and so has the revision 0. `schemas` go before the stored ones of their ids. */
  async judgeWith(
    definition: GateDefinition,
    schemas: ResponseSchema[],
    context: EvaluationContext,
    call: DirectCall,
  ): Promise<Evaluation> {
    const { catalog, run } = this.#deps
    refuseIfAny(under('/definition', refusalsAmong(await run(inspectGateJob, definition))))
    const unsaved: Resolved = {}
    for (const [index, schema] of schemas.entries()) {
      refuseIfAny(under(`/schemas/${index}`, refusalsAmong(await run(inspectFieldsJob, schema))))
      unsaved[keyOf({ kind: 'schema', reference: schema.id })] = { id: schema.id, revision: 0, definition: schema }
    }
    const resolved = await catalog.resolve(gateMentions(definition), unsaved)
    return this.#judge({ id: definition.id, revision: 0, definition }, resolved, context, call)
  }

  async #judge(
    found: Revision<GateDefinition>,
    resolved: Resolved,
    context: EvaluationContext,
    call: DirectCall,
  ): Promise<Evaluation> {
    const { configured, services, run } = this.#deps
    const { gate, missing } = linkGate(found, resolved, configured)
    refuseIfAny(
      missing.map((problem) => ({ path: '', message: `In the gate ${quote(gate.id)} at ${describeProblem(problem)}` })),
    )

    const checks = await run(checkGateJob, { gate, context, services: servicesOf(gate.definition, services) })
    return this.conclude(gate, { checks }, call)
  }

  /** Asks the judges and the outside checks what `checks` has left open, and scores the whole. It records nothing. */
  async conclude(
    gate: LinkedGate,
    { checks, passThreshold }: { checks: Check[]; passThreshold?: number },
    call: DirectCall,
  ): Promise<Evaluation> {
    const asked = checks
      .filter(isQuestion)
      .map(({ messages }, index) => this.#ask(gate.judges[index] ?? '', messages, call))
    const made = gate.definition.requirements.flatMap((requirement, index) => {
      const each = checks[index]
      const timeoutMs = calleeOf(requirement)?.timeoutMs ?? DIRECT_TIMEOUT_MS
      const bounds = { signal: call.signal, traceparent: call.traceparent, timeoutMs }
      return each && isReferral(each) ? checkDirectly(each.request, this.#deps.callers, bounds) : []
    })
    const [verdicts, findings] = await Promise.all([Promise.all(asked), Promise.all(made)])
    const scores = scoreGate(gate.definition, checks, { verdicts: [...verdicts], findings }, passThreshold)
    return {
      gateId: gate.id,
      revision: gate.revision,
      evaluationId: newId('eval'),
      ...scores,
      usage: verdicts.reduce((sum, { usage }) => addUsage(sum, usage), NO_USAGE),
      timestamp: isoTime(this.#deps.clock.now()),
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

  async #ask(
    model: string,
    messages: Message[],
    { signal, traceparent }: DirectCall,
  ): Promise<Verdict & { usage: Usage }> {
    const { text: answer, usage } = await this.#deps.judge({
      model,
      messages,
      jsonSchema: VERDICT_SCHEMA,
      signal,
      traceparent,
    })
    const reading = await this.#deps.run(readVerdictJob, { answer, messages })
    if ('verdict' in reading) return { ...reading.verdict, usage }
    throw new Fault('validation_error', `The judge ${quote(model)} gave no verdict. ${reading.complaints.join(' ')}`)
  }
}
