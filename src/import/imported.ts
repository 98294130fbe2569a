// What every converter makes, and what all formats say about a definition in the same way.
import type { GateDefinition } from '../gates/schema.js'
import type { JsonObject } from '../kernel/json.js'
import type { PromptDefinition } from '../prompts/schema.js'
import type { WorkflowDefinition } from '../workflows/schema.js'
import type { Entry } from './entry.js'
import type { Library } from './library.js'
import type { Claim } from './names.js'
import type { Place } from './report.js'

export type Imported = { from: Place } & (
  | { kind: 'workflow'; definition: WorkflowDefinition }
  | { kind: 'prompt'; definition: PromptDefinition }
  | { kind: 'gate'; definition: GateDefinition }
)
export type ImportedKind = Imported['kind']

/** What the converters of one import share. */
export interface ImportContext {
  library: Library
  ids: Record<ImportedKind, Claim>
}

export interface CommonFields {
  name?: string
  description?: string
  version?: string
  metadata?: JsonObject
}

export function commonFieldsOf(entry: Entry, defaultCategory?: string): CommonFields {
  const holders = [entry, entry.at('metadata')]
  const categorised = holders.find((holder) => holder.has('category'))
  const category = categorised?.at('category').text()?.trim() || defaultCategory
  const tags = [...new Set(holders.flatMap((holder) => holder.at('tags').texts()).flatMap((tag) => tag.trim() || []))]
  const metadata = { ...(category !== undefined && { category }), ...(tags.length > 0 && { tags }) }
  return {
    name: entry.at('name').text(),
    description: entry.at('description').text(),
    version: entry.at('version').text(),
    metadata: Object.keys(metadata).length > 0 ? metadata : undefined,
  }
}

/** Gives undefined for an empty list, so that its key is left out of the definition. */
export function unlessEmpty<Item>(items: Item[]): Item[] | undefined {
  return items.length > 0 ? items : undefined
}
