import pLimit, { type LimitFunction } from 'p-limit'
import { Fault } from '../kernel/faults.js'
import type { Limits } from '../kernel/limits.js'
import type { ToolCall } from '../kernel/shapes.js'
import { clip } from '../kernel/wording.js'
import type { Breakers } from '../tools/breakers.js'
import type { SendRequest } from '../tools/outbound.js'
import type { Redact } from '../tools/secrets.js'
import { callModel, type Completion, type ModelRequest } from './call.js'
import { type ModelDirectory, splitModelId, whyUnusable } from './directory.js'
import { connect } from './providers.js'
import type { ModelSettings, Provider } from './schema.js'
import type { Wire } from './wire.js'

/** Calls past this wait their turn, which is cheaper than a 429 and its retry. */
const DEFAULT_MAX_CONCURRENCY = 64

export interface Models {
  directory: ModelDirectory
  /** Never rejects: a failure is the completion's `fault`. */
  complete: (request: ModelRequest) => Promise<Completion>
}

interface Dependencies {
  settings: ModelSettings
  limits: Limits
  send: SendRequest
  redact: Redact
  breakers: Breakers
}

function directoryOf({ providers, defaultModel, models }: ModelSettings): ModelDirectory {
  const priced = Object.entries(models).flatMap(([id, { inputPrice: input, outputPrice: output }]) =>
    input === undefined || output === undefined ? [] : [[id, { input, output }] as const],
  )
  return { providers: Object.keys(providers), defaultModel, prices: Object.fromEntries(priced) }
}

function uncalled(fault: unknown): Completion {
  if (!(fault instanceof Fault)) throw fault
  return { text: '', isBillable: false, elapsedMs: 0, fault }
}

export function createModels({ settings, limits, send, redact, breakers }: Dependencies): Models {
  const directory = directoryOf(settings)
  const lines = new Map<string, { provider: Provider; queue: LimitFunction; wire?: Promise<Wire> }>()
  for (const [name, provider] of Object.entries(settings.providers)) {
    lines.set(name, { provider, queue: pLimit(provider.maxConcurrency ?? DEFAULT_MAX_CONCURRENCY) })
  }

  async function complete(request: ModelRequest): Promise<Completion> {
    const peer = { kind: 'provider' as const, name: splitModelId(request.model).provider }
    const line = lines.get(peer.name)
    if (!line) {
      const message = whyUnusable(request.model, directory.providers) ?? 'The caller is not a provider.'
      return uncalled(new Fault('bad_request', message))
    }
    // Asked again after the queue, where the breaker may open while a call waits.
    const refusal = breakers.refusalOf(peer)
    if (refusal) return uncalled(refusal)

    const channel = { type: line.provider.type, wire: await (line.wire ??= connect(line.provider)), send, limits }
    const onText = request.onText && redact.pieces(request.onText)
    const completion = await line
      .queue(() => breakers.watch(peer, request.signal, () => callModel({ ...request, onText }, channel)))
      .catch(uncalled)
    onText?.()
    const details = completion.fault?.details
    if (details?.raw) details.raw = clip(redact(details.raw), 500)
    const toolCalls = completion.toolCalls && (redact.parse(JSON.stringify(completion.toolCalls)) as ToolCall[])
    return { ...completion, text: redact(completion.text), toolCalls }
  }

  return { directory, complete }
}
