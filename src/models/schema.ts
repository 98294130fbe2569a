import Type, { type Static } from 'typebox'
import type { Problem } from '../kernel/errors.js'
import { toPointer } from '../kernel/json.js'
import { Choice, Dictionary, OpenObject, Strict } from '../kernel/shapes.js'
import { Headers, HttpUrl, inspectHeaders, inspectHeaderValue, inspectUrl } from '../tools/schema.js'
import { whyUnusable } from './directory.js'

export const Provider = Strict({
  type: Choice(['openai', 'anthropic', 'gemini', 'openai-compatible']),
  baseUrl: Type.Optional(HttpUrl),
  apiKey: Type.Optional(Type.String()),
  api: Type.Optional(Choice(['responses', 'chat'])),
  headers: Type.Optional(Headers),
  query: Type.Optional(Dictionary(Type.String())),
  maxConcurrency: Type.Optional(Type.Integer({ minimum: 1 })),
})
export type Provider = Static<typeof Provider>

export const ModelFacts = Strict({
  contextWindow: Type.Optional(Type.Integer({ minimum: 1 })),
  inputPrice: Type.Optional(Type.Number({ minimum: 0, description: 'For a million tokens.' })),
  cachedInputPrice: Type.Optional(Type.Number({ minimum: 0, description: 'By default `inputPrice`.' })),
  outputPrice: Type.Optional(Type.Number({ minimum: 0, description: 'For a million tokens.' })),
  structuredOutput: Type.Optional(Type.Boolean({ description: 'With false, a schema is sent in words alone.' })),
  extraBody: Type.Optional(OpenObject("Merged into each of the model's requests.")),
})
export type ModelFacts = Static<typeof ModelFacts>

export interface ModelSettings {
  providers: Record<string, Provider>
  defaultModel: string
  models: Record<string, ModelFacts>
}

function* inspectProvider({ type, baseUrl, apiKey, api, headers, query }: Provider, path: string): Generator<Problem> {
  yield* inspectUrl(baseUrl, `${path}/baseUrl`)
  yield* inspectHeaderValue(apiKey, `${path}/apiKey`)
  yield* inspectHeaders(headers ?? {}, path)
  if (api && !type.startsWith('openai'))
    yield { path: `${path}/api`, message: 'Only for the types `openai` and `openai-compatible`.' }
  if (baseUrl !== undefined) return
  if (type === 'openai-compatible') yield { path, message: 'Needs a `baseUrl`, such as http://127.0.0.1:11434/v1.' }
  else if (!apiKey && !headers && !query) yield { path, message: 'Needs an `apiKey`.' }
}

function whyMispriced({ inputPrice, cachedInputPrice, outputPrice }: ModelFacts): string | undefined {
  if ((inputPrice === undefined) !== (outputPrice === undefined))
    return 'Give both `inputPrice` and `outputPrice`, or neither.'
  if (cachedInputPrice === undefined) return undefined
  if (inputPrice === undefined) return '`cachedInputPrice` needs `inputPrice` and `outputPrice`.'
  // A budget sets aside `inputPrice` as the most that a token of input can cost.
  return cachedInputPrice > inputPrice ? '`cachedInputPrice` must not be more than `inputPrice`.' : undefined
}

export function inspectModels({ providers, defaultModel, models }: ModelSettings): Problem[] {
  const problems = Object.entries(providers).flatMap(([name, each]) => [...inspectProvider(each, `/providers/${name}`)])
  const unusable = whyUnusable(defaultModel, Object.keys(providers))
  if (unusable) problems.push({ path: '/defaultModel', message: unusable })
  for (const [model, facts] of Object.entries(models)) {
    const message = whyMispriced(facts)
    if (message) problems.push({ path: toPointer(['models', model]), message })
  }
  return problems
}
