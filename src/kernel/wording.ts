import { distance } from 'fastest-levenshtein'

export function clip(text: string, maxLength: number): string {
  return text.length > maxLength ? `${text.slice(0, maxLength).replace(/[\uD800-\uDBFF]$/, '')}…` : text
}

export function quote(text: string): string {
  return JSON.stringify(clip(text, 130))
}

export function quoteAll(texts: readonly string[], most = 20): string {
  const listed = texts.slice(0, most).map(quote).join(', ')
  return texts.length > most ? `${listed} and ${texts.length - most} more` : listed
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`
}

export function describeValue(value: unknown): string {
  if (value === null || value === undefined) return 'null'
  if (typeof value === 'string') return `the text ${JSON.stringify(clip(value, 40))}`
  if (typeof value === 'number') return `the number ${value}`
  if (typeof value === 'boolean') return String(value)
  return Array.isArray(value) ? 'a list' : 'an object'
}

export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  const typed = word.slice(0, 130).toLowerCase()
  let best: string | undefined
  let bestDistance = Math.max(2, Math.floor(typed.length * 0.4)) + 1
  for (const candidate of candidates) {
    const edits = distance(typed, candidate.slice(0, 130).toLowerCase())
    if (edits < bestDistance && edits < candidate.length) [best, bestDistance] = [candidate, edits]
  }
  return best
}

/** The sentence that follows a complaint about `word`: the likely slip, else the choices. It starts with a space. */
export function suggest(word: string, candidates: readonly string[]): string {
  const likely = nearest(word, candidates)
  if (likely !== undefined) return ` Did you mean ${quote(likely)}?`
  return candidates.length > 0 ? ` Choose from ${quoteAll(candidates)}.` : ''
}

export function whyUnconfigured(noun: string, name: string, configured: readonly string[]): string | undefined {
  return configured.includes(name)
    ? undefined
    : `The ${noun} ${quote(name)} is not configured.${suggest(name, configured)}`
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}
