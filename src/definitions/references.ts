import { quote } from '../kernel/wording.js'

export const KIND_LABELS = {
  workflow: 'workflow',
  gate: 'gate',
  envelope: 'envelope',
  schema: 'response schema',
  prompt: 'prompt',
  suite: 'suite',
}
export type KindName = keyof typeof KIND_LABELS

export interface Revision<Definition = unknown> {
  id: string
  revision: number
  definition: Definition
}

/** One definition's mention of another. */
export interface Mention {
  kind: KindName
  /** `id` for the live revision, `id@latest` for the newest, or `id@revision`. */
  reference: string
}

/** The definitions that some mentions led to, by `keyOf`. One that is not registered is absent. */
export type Resolved = Record<string, Revision>

export function keyOf({ kind, reference }: Mention): string {
  return `${kind}:${reference}`
}

export function parseKey(key: string): Mention {
  const [kind, reference = ''] = key.split(':')
  return { kind: kind as KindName, reference }
}

export function parseReference(reference: string): { id: string; revision?: number; isLatest?: true } {
  if (!reference.includes('@')) return { id: reference, revision: undefined }
  const [id = '', revision] = reference.split('@')
  return revision === 'latest' ? { id, isLatest: true } : { id, revision: Number(revision) }
}

export function mention(kind: KindName, reference: unknown): Mention[] {
  return typeof reference === 'string' ? [{ kind, reference }] : []
}

export function notRegistered({ kind, reference }: Mention): string {
  return `The ${KIND_LABELS[kind]} ${quote(reference)} is not registered.`
}
