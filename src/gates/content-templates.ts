// Conditions and hints over the content. An error in one is either the content's fault or the gate's author's.
import type { Problem } from '../kernel/errors.js'
import { Fault } from '../kernel/faults.js'
import type { JsonObject } from '../kernel/json.js'
import type { Limits } from '../kernel/limits.js'
import { describeValue, quote, suggest } from '../kernel/wording.js'
import { compile, type Syntax } from '../text/liquid/compile.js'
import type { Read } from '../text/liquid/expressions.js'
import { inspect } from '../text/liquid/inspect.js'
import { Renderer } from '../text/liquid/render.js'
import type { Subject } from './subject.js'

const VARIABLES = ['content', 'json', 'metadata']

export function inspectOverContent(
  syntax: Syntax,
  source: string | undefined,
  path: string,
  variables = VARIABLES,
): Problem[] {
  const { problems, uses } = inspect(syntax, source, path)
  const names = new Set(uses.flatMap(({ read, isLocal }) => (isLocal ? [] : read.slice(0, 1))))
  const unknown = [...names].filter((name) => !variables.includes(name))
  return [
    ...problems,
    ...unknown.map((name) => ({
      path,
      message: `There is no variable ${quote(name)} here.${suggest(name, variables)}`,
    })),
  ]
}

function valueAt(variables: JsonObject, read: Read): unknown {
  const step = (value: unknown, key: string): unknown =>
    typeof value === 'object' && value !== null
      ? Object.getOwnPropertyDescriptor(value, key)?.value
      : value === null
        ? null
        : undefined
  return read.reduce(step, variables)
}

/** What is wrong under `json`, if that is why the template failed. */
function blameContent({ details }: Fault, reads: Read[], variables: JsonObject): string | undefined {
  const underJson = reads.filter(([name]) => name === 'json')
  if (underJson.length === 0) return undefined
  if (details.variable !== undefined) {
    // Besides `json` itself, a name that is none of ours is a loop's or an assignment's view of it.
    return /^(?:metadata|content)\b/.test(details.variable) ? undefined : `${details.variable} is missing.`
  }
  const offends = (read: Read): boolean => details.operands?.includes(valueAt(variables, read)) ?? false
  const culprit = underJson.find(offends)
  if (culprit) return `${culprit.join('.')} is ${describeValue(valueAt(variables, culprit))}, which is the wrong type.`
  if (!details.operands || reads.some(offends)) return undefined
  return `A value from ${underJson.map((read) => read.join('.')).join(' or ')} is missing or of the wrong type.`
}

/** Any path into null is null, so `json.a.b != 'bad'` would pass with no `a` at all, unless `json.a` is tested too. */
function leadsThroughNull(read: Read, reads: Read[], variables: JsonObject): boolean {
  const nullAt = read.findIndex((_key, index) => valueAt(variables, read.slice(0, index + 1)) === null)
  const guard = read.slice(0, nullAt + 1).join('.')
  return nullAt >= 0 && nullAt < read.length - 1 && !reads.some((each) => each.join('.') === guard)
}

export type Outcome<Value> = { value: Value } | { flaw: string }

function evaluate<Value>(
  syntax: Syntax,
  source: string,
  subject: Subject,
  limits: Limits,
  use: (renderer: Renderer) => Value,
): Outcome<Value> {
  const { reads } = compile(syntax, source)
  const underJson = reads.filter(([name]) => name === 'json')
  const variables = {
    content: subject.text,
    metadata: subject.metadata,
    json: underJson.length > 0 ? (subject.json?.value ?? null) : null,
  }
  const unreachable = underJson.find((read) => leadsThroughNull(read, underJson, variables))
  if (unreachable)
    return {
      flaw: `${unreachable.join('.')} is missing${variables.json === null ? ', because the content is not a JSON object' : ''}.`,
    }
  try {
    return { value: use(new Renderer(variables, limits)) }
  } catch (error) {
    const flaw =
      error instanceof Fault && error.kind === 'template_error' ? blameContent(error, reads, variables) : undefined
    if (flaw === undefined) throw error
    return { flaw }
  }
}

export function testContent(condition: string, subject: Subject, limits: Limits): Outcome<boolean> {
  return evaluate('condition', condition, subject, limits, (renderer) => renderer.holds(condition))
}

/** Undefined when the content lacks what the template needs; the built-in hint is then the better one. */
export function renderHint(template: string | undefined, subject: Subject, limits: Limits): string | undefined {
  if (template === undefined) return undefined
  const outcome = evaluate('template', template, subject, limits, (renderer) => renderer.text(template))
  return 'value' in outcome ? outcome.value.trim() || undefined : undefined
}
