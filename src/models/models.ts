import { Fault } from '../kernel/faults.js'
import type { RunJob } from '../kernel/job.js'
import { mapValues, merged, own } from '../kernel/json.js'
import type { Limits } from '../kernel/limits.js'
import type { ToolCall } from '../kernel/shapes.js'
import { clip } from '../kernel/wording.js'
import type { SendRequest } from '../tools/outbound.js'
import type { Redact } from '../tools/secrets.js'
import type { Traffic } from '../tools/traffic.js'
import { callModel, type Completion, type ModelRequest } from './call.js'
import { type ModelDirectory, splitModelId, whyUnusable } from './directory.js'
import { fitTo } from './fitting.js'
import { connect, speaksChat } from './providers.js'
import { beforeStop } from './relayed.js'
import type { ModelSettings } from './schema.js'
import { splitThinking, withoutThinking } from './thinking.js'
import { faultOfCut, faultOfOverflow } from './window.js'
import type { Wire } from './wire.js'

/** Calls past this wait their turn, which is cheaper than a 429 and its retry. */
const DEFAULT_MAX_CONCURRENCY = 64

export interface Models {
  directory: ModelDirectory
  /** Its `contextWindow`, or infinity where none is configured. */
  windowOf: (model: string) => number
  /** A failure is the completion's `fault`. It rejects only when the request's `caller` withdraws it. */
  complete: (request: ModelRequest) => Promise<Completion>
}

interface Dependencies {
  settings: ModelSettings
  limits: Limits
  send: SendRequest
  redact: Redact
  traffic: Traffic
  run: RunJob
}

function directoryOf({ providers, defaultModel, models }: ModelSettings): ModelDirectory {
  const priced = Object.entries(models).flatMap(([id, { inputPrice: input, cachedInputPrice, outputPrice: output }]) =>
    input === undefined || output === undefined
      ? []
      : [[id, { input, output, ...(cachedInputPrice !== undefined && { cachedInput: cachedInputPrice }) }] as const],
  )
  return { providers: Object.keys(providers), defaultModel, prices: Object.fromEntries(priced) }
}

function uncalled(fault: unknown): Completion {
  if (!(fault instanceof Fault)) throw fault
  return { text: '', isBillable: false, elapsedMs: 0, fault }
}

/** What the model said, without secrets and with its thinking set apart. A provider refuses signed data that was changed. */
function saidIn(
  { text: whole, reasoning: apart = '', toolCalls, origin }: Completion,
  redact: Redact,
): Partial<Completion> {
  const { text, reasoning: inline = '' } = splitThinking(redact(whole))
  const redactUnsigned = (member: unknown): unknown => (typeof member === 'string' ? redact(member) : member)
  return {
    text,
    reasoning: `${redact(apart)}\n\n${inline}`.trim() || undefined,
    toolCalls: toolCalls?.map(({ providerData, ...call }) => ({
      ...(redact.value(call) as ToolCall),
      ...(providerData && { providerData }),
    })),
    origin: origin?.reasoning ? { ...origin, reasoning: mapValues(origin.reasoning, redactUnsigned) } : origin,
  }
}

export function createModels({ settings, limits, send, redact, traffic, run }: Dependencies): Models {
  const directory = directoryOf(settings)
  const wires = new Map<string, Promise<Wire>>()

  async function complete(request: ModelRequest): Promise<Completion> {
    const { model } = request
    const { provider: name } = splitModelId(model)
    const provider = own(settings.providers, name)
    if (!provider)
      return uncalled(
        new Fault('bad_request', whyUnusable(model, directory.providers) ?? 'The caller is not a provider.'),
      )

    const { contextWindow, structuredOutput, extraBody } = own(settings.models, model) ?? {}
    const onText = request.onText && redact.pieces(withoutThinking(request.onText))
    const isInWordsOnly = structuredOutput === false
    const asked: ModelRequest = merged(request, {
      onText,
      extraBody,
      isInWordsOnly,
      ...fitTo(model, provider, request),
    })
    const overflow = contextWindow && (await faultOfOverflow(asked, contextWindow, run))
    if (overflow) return uncalled(overflow)

    const wire = wires.get(name) ?? connect(provider)
    wires.set(name, wire)
    const capacity = provider.maxConcurrency ?? DEFAULT_MAX_CONCURRENCY
    const completion = await traffic
      .send({ peer: { kind: 'provider', name }, model, capacity }, request, async (): Promise<Completion> => {
        const answer = await callModel(asked, { type: provider.type, wire: await wire, send, limits })
        answer.fault ??= await faultOfCut(asked, answer.tokens, run)
        return answer
      })
      .catch(uncalled)
    onText?.()
    const details = completion.fault?.details
    if (details?.raw) details.raw = clip(redact(details.raw), 500)
    const said = merged(completion, saidIn(completion, redact))
    return request.relayed && !speaksChat(provider) ? { ...said, text: beforeStop(said.text, request.stop) } : said
  }

  return { directory, complete, windowOf: (model) => own(settings.models, model)?.contextWindow ?? Infinity }
}
