// Conditions and hints over the content. An error in one is either the content's fault or the gate's author's.
import type { Problem } from '../kernel/errors.js'
import { Fault } from '../kernel/faults.js'
import { type JsonObject, own } from '../kernel/json.js'
import type { Limits } from '../kernel/limits.js'
import { describeValue, quote, suggest } from '../kernel/wording.js'
import { compile, type Syntax } from '../text/liquid/compile.js'
import type { Read } from '../text/liquid/expressions.js'
import { inspect } from '../text/liquid/inspect.js'
import { Renderer } from '../text/liquid/render.js'
import { normalizeJson } from '../text/plain.js'
import type { Subject } from './subject.js'

export const VARIABLES = ['content', 'json', 'metadata']

export function inspectOverContent(syntax: Syntax, source: unknown, path: string, variables = VARIABLES): Problem[] {
  const { problems, uses } = inspect(syntax, source, path)
  const unknown = new Map<string, Problem>()
  for (const { read, isLocal, position } of uses) {
    const [name] = read
    if (name === undefined || isLocal || variables.includes(name) || unknown.has(name)) continue
    const message = `There is no variable ${quote(name)} here.${suggest(name, variables)}${position}`
    unknown.set(name, { path, message })
  }
  return [...problems, ...unknown.values()]
}

const ENDS = new Map([
  ['first', 0],
  ['last', -1],
])

/** As Liquid takes a step along a path: into null it gives null, and a list has a `first` and a `last`. */
function memberOf(holder: unknown, key: string): unknown {
  if (holder === null) return null
  if (typeof holder !== 'object') return undefined
  const end = ENDS.get(key)
  return Array.isArray(holder) && end !== undefined ? holder.at(end) : own(holder as JsonObject, key)
}

export function valueOf(read: Read, variables: JsonObject): unknown {
  return read.reduce(memberOf, variables)
}

/** What is wrong under `json`, if that is why the template failed. */
function blameContent({ details }: Fault, reads: Read[], variables: JsonObject): string | undefined {
  const underJson = reads.filter(([name]) => name === 'json')
  if (underJson.length === 0) return undefined
  if (details.variable !== undefined) {
    // Besides `json` itself, a name that is none of ours is a loop's or an assignment's view of it.
    return /^(?:metadata|content|result|response)\b/.test(details.variable)
      ? undefined
      : `${details.variable} is missing.`
  }
  const offends = (read: Read): boolean => details.operands?.includes(valueOf(read, variables)) ?? false
  const culprit = underJson.find(offends)
  if (details.flaw && (culprit || !reads.some(offends))) return `${(culprit ?? ['json']).join('.')}: ${details.flaw}.`
  if (culprit) return `${culprit.join('.')} is ${describeValue(valueOf(culprit, variables))}, which is the wrong type.`
  if (!details.operands || reads.some(offends)) return undefined
  return `A value from ${underJson.map((read) => read.join('.')).join(' or ')} is missing or of the wrong type.`
}

/** Any path into null is null, so `json.a.b != 'bad'` would pass with no `a` at all, unless `json.a` is tested too. */
export function leadsThroughNull(read: Read, reads: Read[], variables: JsonObject): boolean {
  const nullAt = read.findIndex((_key, index) => valueOf(read.slice(0, index + 1), variables) === null)
  const guard = read.slice(0, nullAt + 1).join('.')
  return nullAt >= 0 && nullAt < read.length - 1 && !reads.some((each) => each.join('.') === guard)
}

export type Outcome<Value> = { value: Value } | { flaw: string }

/** The subject's accents are composed, so those of the names and texts that meet it must be too. */
export function readsIn(syntax: Syntax, templates: unknown): Read[] {
  return inspect(syntax, normalizeJson(templates), '').uses.map(({ read }) => read)
}

/** `use` renders the templates that make `reads`. `more` are variables beside the subject's. */
export function renderOverContent<Value>(
  reads: Read[],
  subject: Subject,
  limits: Limits,
  use: (renderer: Renderer) => Value,
  more?: JsonObject,
): Outcome<Value> {
  const underJson = reads.filter(([name]) => name === 'json')
  const variables = {
    content: subject.text,
    metadata: subject.metadata,
    json: underJson.length > 0 ? (subject.json?.value ?? null) : null,
    ...more,
  }
  const unreachable = underJson.find((read) => leadsThroughNull(read, underJson, variables))
  if (unreachable) {
    const why = variables.json === null ? ', because the content is not a JSON object' : ''
    return { flaw: `${unreachable.join('.')} is missing${why}.` }
  }
  function attempt(refusesNull: boolean): Outcome<Value> {
    try {
      return { value: use(new Renderer(variables, limits, { refusesNull })) }
    } catch (error) {
      if (!(error instanceof Fault) || error.kind !== 'template_error') throw error
      const flaw = blameContent(error, reads, variables)
      if (flaw !== undefined) return { flaw }
      // A null in the metadata is not the content's fault, and counts as 0 as it does in any other template.
      if (refusesNull && error.details.isNull) return attempt(false)
      throw error
    }
  }
  return attempt(true)
}

export function testContent(written: string, subject: Subject, limits: Limits, more?: JsonObject): Outcome<boolean> {
  const condition = written.normalize('NFC')
  const { reads } = compile('condition', condition)
  return renderOverContent(reads, subject, limits, (renderer) => renderer.holds(condition), more)
}

/** Undefined when the content lacks what the template needs; the built-in hint is then the better one. */
export function renderHint(template: string | undefined, subject: Subject, limits: Limits): string | undefined {
  if (template === undefined) return undefined
  const text = template.normalize('NFC')
  const outcome = renderOverContent(readsIn('template', text), subject, limits, (renderer) => renderer.text(text))
  return 'value' in outcome ? outcome.value.trim() || undefined : undefined
}
