// Turns a chat completion into an execution, and the execution's end into the reply.
import type { Logger } from 'pino'
import type { Catalog } from '../definitions/catalog.js'
import type { Choose } from '../definitions/live.js'
import { type KindName, notRegistered, type Revision } from '../definitions/references.js'
import type { DefinitionStore } from '../definitions/store.js'
import { type Actor, hasRole } from '../kernel/actor.js'
import type { Clock } from '../kernel/clock.js'
import { refuseIfAny, ServiceError, toReportable } from '../kernel/errors.js'
import { newId } from '../kernel/ids.js'
import type { RunJob } from '../kernel/job.js'
import { merged } from '../kernel/json.js'
import type { BareReply, Call, Privilege } from '../kernel/operation.js'
import { Reference, type Runtime } from '../kernel/shapes.js'
import { checkShape } from '../kernel/validation.js'
import { quote, quoteAll } from '../kernel/wording.js'
import { splitModelId } from '../models/directory.js'
import { speaksChat } from '../models/providers.js'
import type { Runnable } from '../prompts/service.js'
import type { Budget, WorkflowDefinition } from '../workflows/schema.js'
import { refusalReply } from './errors.js'
import { type Abilities, inspectRequestJob } from './inspect.js'
import { knownModels, type Naming, openModels, resolveModel } from './model-names.js'
import { overridingKeysIn } from './overriding-keys.js'
import { type ReplyContext, type Outcome, outcomeOf, relayedAnswer, type Standstill, textAnswer } from './replies.js'
import type { CompletionRequest, ModelList } from './schema.js'
import { streamReply } from './stream.js'
import { budgetWithin, gatedCall, relayedIn, workflowInputs } from './to-workflow.js'

const AnyReference = Reference('')
const isReference = (name: string): boolean => checkShape(AnyReference, name).length === 0
const ANYTHING: Abilities = { fetchesLinks: true, takesAnyPart: true }

interface Started {
  executionId: string
}

interface Executions {
  execute(
    find: (choose: Choose) => Promise<Runnable>,
    request: {
      labels: Record<string, string>
      executionOptions: { model?: string; budget?: Budget; stepConfirmation: boolean }
    },
    origin: Pick<Call, 'actor' | 'audit' | 'traceparent'> & {
      runtime?: Runtime
      failsFast: boolean
      idempotency?: { key: string; target: string; body: unknown }
    },
  ): Promise<Started>
  steer(executionId: string, request: { type: 'cancel' }): Promise<void>
}

interface Dependencies {
  naming: Naming
  catalog: Catalog
  definitions: DefinitionStore
  executions: Executions
  awaitAnswer: (started: Started, signal: AbortSignal) => Promise<Standstill | undefined>
  run: RunJob
  clock: Clock
  logger: Logger
}

export interface DropInCall {
  request: CompletionRequest
  call: Call
  runtime?: Runtime
  idempotencyKey?: string
}

interface Plan extends Pick<ReplyContext, 'answerOf'> {
  /** What an idempotency key belongs to. */
  target: string
  find: (choose: Choose) => Promise<Runnable>
  model?: string
  ownBudget?: Budget
}

const listOf = (data: ModelList['data']): ModelList => ({ object: 'list', data })

/** `/v1` is the base URL that an OpenAI user tries first, with the name of a model. */
function throwWithGateAdvice(error: unknown): never {
  if (!(error instanceof ServiceError) || error.code !== 'NOT_FOUND') throw error
  const advice = 'Under /v1, `model` names a workflow. To ask a model, end the base URL in /gates/{gateId}/v1.'
  throw new ServiceError('NOT_FOUND', `${error.message} ${advice}`)
}

export class DropIn {
  readonly #deps: Dependencies

  constructor(dependencies: Dependencies) {
    this.#deps = dependencies
  }

  /** What it takes to get around `dropIn.models` or `dropIn.budget`, if the request would. */
  privilegeToAsk(request: CompletionRequest): Privilege | undefined {
    const { naming } = this.#deps
    const model = resolveModel(request.model, naming)
    if (model === undefined) return undefined
    if (!openModels(naming).includes(model))
      return { role: 'editor', action: `name the model ${quote(model)}, which is not in \`dropIn.models\`,` }
    const { key, setting } =
      overridingKeysIn(relayedIn(request)).find((each) => each.setting === 'models' || naming.dropIn.budget) ?? {}
    if (key === undefined) return undefined
    return { role: 'editor', action: `send the key ${quote(key)}, which could get around \`dropIn.${setting}\`,` }
  }

  async privilegeToUse(kind: KindName, reference: string): Promise<Privilege | undefined> {
    return isReference(reference) ? this.#deps.catalog.privilegeToUse({ kind, reference }) : undefined
  }

  async modelsBehind(gateId: string, actor: Actor): Promise<ModelList> {
    await this.#open('gate', gateId)
    const ids = (hasRole(actor, 'editor') ? knownModels : openModels)(this.#deps.naming)
    return listOf(ids.map((id) => ({ id, object: 'model', created: 0, owned_by: splitModelId(id).provider })))
  }

  async workflows({ workflows: ids }: Actor): Promise<ModelList> {
    const { rows } = await this.#deps.definitions.list('workflow', { offset: 0, limit: 2 ** 31 - 1 }, { ids })
    return listOf(rows.map(({ id }) => ({ id, object: 'model', created: 0, owned_by: 'stepgate' })))
  }

  async askThroughGate(gateId: string, dropInCall: DropInCall): Promise<{ bare: Promise<BareReply> }> {
    const { naming } = this.#deps
    const { request } = dropInCall
    const model = resolveModel(request.model, naming)
    const provider = model === undefined ? undefined : naming.providers[splitModelId(model).provider]
    if (!provider) {
      const names = Object.keys(naming.providers)
      const advice =
        names.length > 0 ? `Name it as provider/model, with ${quoteAll(names)}.` : 'No provider is configured.'
      throw new ServiceError('NOT_FOUND', `There is no model ${quote(request.model)}. ${advice}`)
    }
    await this.#inspect(request, { fetchesLinks: provider.type !== 'gemini', takesAnyPart: speaksChat(provider) })
    const find = async (choose: Choose): Promise<Runnable> =>
      gatedCall(request, gateId, await this.#open('gate', gateId, choose))
    return this.#start({ target: `drop-in gate ${gateId}`, find, model, answerOf: relayedAnswer }, dropInCall)
  }

  async askWorkflow(dropInCall: DropInCall): Promise<{ bare: Promise<BareReply> }> {
    const { request } = dropInCall
    await this.#inspect(request, ANYTHING)
    const { definition } = await this.#open<WorkflowDefinition>('workflow', request.model).catch(throwWithGateAdvice)
    const find = (): Promise<Runnable> => Promise.resolve({ workflow: request.model, inputs: workflowInputs(request) })
    return this.#start({ target: 'drop-in', find, ownBudget: definition.budget, answerOf: textAnswer }, dropInCall)
  }

  async #inspect(request: CompletionRequest, abilities: Abilities): Promise<void> {
    refuseIfAny(await this.#deps.run(inspectRequestJob, { request, abilities }))
  }

  /** A name that no definition could have is not found either, as an unknown model is at OpenAI. */
  async #open<Definition>(kind: KindName, reference: string, choose?: Choose): Promise<Revision<Definition>> {
    if (isReference(reference)) return this.#deps.catalog.open<Definition>(kind, reference, choose)
    throw new ServiceError('NOT_FOUND', notRegistered({ kind, reference }))
  }

  /** Resolves once the execution is on disk, with the reply still to come. */
  async #start(
    { target, find, model, ownBudget, answerOf }: Plan,
    dropInCall: DropInCall,
  ): Promise<{ bare: Promise<BareReply> }> {
    const { executions, naming, clock } = this.#deps
    const { request, call, runtime, idempotencyKey: key } = dropInCall
    const { stream, stream_options: streamOptions, ...body } = request
    const { actor, audit, traceparent, baseUrl } = call
    const budget = naming.dropIn.budget && budgetWithin(naming.dropIn.budget, ownBudget)
    const started = await executions.execute(
      find,
      {
        labels: request.user ? { user: request.user } : {},
        executionOptions: { model, budget, stepConfirmation: false },
      },
      { actor, audit, traceparent, runtime, failsFast: true, idempotency: key ? { key, target, body } : undefined },
    )
    const { executionId } = started
    const coming = this.#await(started, dropInCall, { executionId, model: request.model, baseUrl, answerOf })
    const reply = stream
      ? streamReply(coming, streamOptions?.include_usage === true, clock)
      : coming.then((outcome): BareReply => ('json' in outcome ? outcome : { status: 200, json: outcome.completion }))
    return {
      bare: reply.then((bare) => merged(bare, { headers: { 'x-stepgate-execution': executionId, ...bare.headers } })),
    }
  }

  async #await(started: Started, { call, idempotencyKey }: DropInCall, context: ReplyContext): Promise<Outcome> {
    const { awaitAnswer, executions, logger } = this.#deps
    const { executionId } = started
    try {
      const standstill = await awaitAnswer(started, call.signal)
      if (standstill) return outcomeOf(standstill, context)
      if (!idempotencyKey) await executions.steer(executionId, { type: 'cancel' })
      // A caller is still there to read this if its credential was revoked, or has expired.
      return refusalReply(new ServiceError('UNAUTHORIZED', 'The credential ended before the answer came.'))
    } catch (thrown) {
      const [error, errorId] = [toReportable(thrown), newId('err')]
      if (error.status === 500) logger.error({ errorId, executionId, err: error.cause }, error.message)
      return refusalReply(error, { errorId })
    }
  }
}
