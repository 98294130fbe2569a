import pLimit, { type LimitFunction } from 'p-limit'
import { Fault } from '../kernel/faults.js'
import type { Limits } from '../kernel/limits.js'
import { clip } from '../kernel/wording.js'
import type { Fetch } from '../tools/outbound.js'
import type { Redact } from '../tools/secrets.js'
import { callModel, type Completion, type ModelRequest } from './call.js'
import { type ModelDirectory, splitModelId, whyUnusable } from './directory.js'
import { connect, type Wire } from './providers.js'
import type { ModelSettings, Provider } from './schema.js'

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
  fetch: Fetch
  redact: Redact
}

function directoryOf({ providers, defaultModel, models }: ModelSettings): ModelDirectory {
  const priced = Object.entries(models).flatMap(([id, { inputPrice: input, outputPrice: output }]) =>
    input === undefined || output === undefined ? [] : [[id, { input, output }] as const],
  )
  return { providers: Object.keys(providers), defaultModel, prices: Object.fromEntries(priced) }
}

export function createModels({ settings, limits, fetch, redact }: Dependencies): Models {
  const directory = directoryOf(settings)
  const lines = new Map<string, { provider: Provider; queue: LimitFunction; wire?: Promise<Wire> }>()
  for (const [name, provider] of Object.entries(settings.providers)) {
    lines.set(name, { provider, queue: pLimit(provider.maxConcurrency ?? DEFAULT_MAX_CONCURRENCY) })
  }

  async function complete(request: ModelRequest): Promise<Completion> {
    const line = lines.get(splitModelId(request.model).provider)
    if (!line) {
      const fault = new Fault(
        'bad_request',
        whyUnusable(request.model, directory.providers) ?? 'The caller is not a provider.',
      )
      return { text: '', isBillable: false, elapsedMs: 0, fault }
    }
    const wire = await (line.wire ??= connect(line.provider))
    const completion = await line.queue(() => callModel(request, { type: line.provider.type, wire, fetch, limits }))
    const details = completion.fault?.details
    if (details?.raw) details.raw = clip(redact(details.raw), 500)
    return { ...completion, text: redact(completion.text) }
  }

  return { directory, complete }
}
