// Which model a request's `model` names, and who may name it.
import type { Problem } from '../kernel/errors.js'
import { own } from '../kernel/json.js'
import { CALLER, splitModelId, whyUnusable } from '../models/directory.js'
import type { ModelSettings } from '../models/schema.js'
import type { DropInSettings } from './schema.js'

export type Naming = ModelSettings & { dropIn: DropInSettings }

/** Those that a runner may name. */
export function openModels({ defaultModel, dropIn }: Naming): string[] {
  return [...new Set([defaultModel, ...(dropIn.models ?? [])])].filter((model) => model !== CALLER)
}

/** All that the configuration names. A provider may have others. */
export function knownModels(naming: Naming): string[] {
  return [...new Set([...openModels(naming), ...Object.keys(naming.models)])]
}

/** As `provider/model`, or undefined if no configured provider is meant. */
export function resolveModel(name: string, naming: Naming): string | undefined {
  const { providers, defaultModel } = naming
  if (/[\s\p{Cc}]/u.test(name)) return undefined
  const [only, ...others] = Object.keys(providers)
  const usual = defaultModel === CALLER ? (others.length === 0 ? only : undefined) : splitModelId(defaultModel).provider
  if (!name.includes('/')) return usual && `${usual}/${name}`
  const named = splitModelId(name)
  if (own(providers, named.provider) && named.name) return name
  // A bare name may hold a slash, as `meta-llama/Llama-3.1-8B` does. Unless it is known, a mistyped provider is likelier.
  return knownModels(naming).find((model) => model === `${usual}/${name}`)
}

export function inspectDropIn({ dropIn, providers }: Naming): Problem[] {
  return (dropIn.models ?? []).flatMap((model, index) => {
    const message = whyUnusable(model, Object.keys(providers))
    return message ? { path: `/dropIn/models/${index}`, message } : []
  })
}
