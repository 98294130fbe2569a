// What a program written against one surface would trip over in another. When in doubt, a change is a break.
import { isDeepStrictEqual } from 'node:util'
import { isObject } from '#src/kernel/json.js'
import type { Json } from '../support/api.js'

export interface Surface {
  /** For each route, tool and command, and for the configuration: a JSON Schema of what it takes, and of what it gives. */
  contracts: Record<string, { input: Json; output?: Json }>
  /** What those schemas refer to. */
  components: Record<string, Json>
  /** What need only go on existing. */
  names: string[]
}

/** An input may come to accept more. An output may gain fields, listed values and kinds of object. */
type Side = 'input' | 'output'

const NESTED = ['items', 'additionalProperties', 'propertyNames']
const COMPARED_APART = new Set([...NESTED, 'properties', 'required', 'enum', 'const', 'anyOf', 'oneOf'])

const listOf = (value: unknown): unknown[] => (value === undefined ? [] : [value].flat())
const propertiesOf = ({ properties = {} }: Json): Record<string, Json> => properties as Record<string, Json>
const valuesOf = (schema: Json): unknown[] | undefined =>
  'const' in schema ? [schema.const] : (schema.enum as unknown[])

function variantsOf(schema: Json, components: Surface['components']): Json[] {
  const { $ref, anyOf, oneOf = anyOf, ...shared } = schema
  if (typeof $ref === 'string')
    return variantsOf(components[$ref.replace(/.*\//, '')] ?? { type: 'unknown' }, components)
  if (Array.isArray(oneOf)) return oneOf.flatMap((each: Json) => variantsOf({ ...shared, ...each }, components))
  return Array.isArray(shared.type) ? shared.type.map((type: unknown) => ({ ...shared, type })) : [shared]
}

/** Whether a keyword that went from `was` to `is` lets through all that it did. */
function isLoosened(keyword: string, was: unknown, is: unknown): boolean {
  if (keyword === 'default') return was === undefined
  if (is === undefined) return true
  // A pattern that is the same but for one more word among its alternatives, as in `(a|b)` for `(a)`.
  if (keyword === 'pattern' && typeof is === 'string') return is.replace(/\|@?\w+(?=\))/, '') === was
  if (keyword === 'type') return was === 'integer' && is === 'number'
  if (/^(min|exclusiveMin)/.test(keyword)) return Number(is) <= Number(was)
  return /^(max|exclusiveMax)/.test(keyword) && Number(is) >= Number(was)
}

function* ownBreaks(was: Json, is: Json, side: Side): Generator<string> {
  for (const keyword of new Set([...Object.keys(was), ...Object.keys(is)])) {
    const [before, after] = [was[keyword], is[keyword]]
    if (COMPARED_APART.has(keyword) || isDeepStrictEqual(before, after)) continue
    const isSafe =
      side === 'input'
        ? isLoosened(keyword, before, after)
        : !['type', 'format'].includes(keyword) || isLoosened(keyword, after, before)
    if (!isSafe) yield `: ${keyword} was ${JSON.stringify(before)}, and is ${JSON.stringify(after)}`
  }
  const [stricter, laxer] = side === 'input' ? [is, was] : [was, is]
  for (const name of listOf(stricter.required))
    if (!listOf(laxer.required).includes(name))
      yield `/${String(name)}: is now ${side === 'input' ? 'required' : 'optional'}`

  const [before, after] = [valuesOf(was), valuesOf(is)]
  if (after && !before && side === 'input') yield ': now takes only listed values'
  for (const value of before ?? []) if (after && !after.includes(value)) yield `: ${JSON.stringify(value)} is gone`
}

/** A route with no body is recorded as `{}`, as one that takes any JSON is, though it took only an empty object. */
function withBodyAsChecked(name: string, input: Json): Json {
  const properties = propertiesOf(input)
  if (!isDeepStrictEqual(properties.body, {}) || name.includes('send_signal')) return input
  const empty = { type: 'object', additionalProperties: false }
  return { ...input, properties: { ...properties, body: empty } }
}

export function breaksBetween(earlier: Surface, later: Surface): string[] {
  /** Schemas refer to themselves, and a pair that is being compared counts as sound meanwhile. */
  const byReference = new Map<string, string[]>()

  function* innerBreaks(was: Json, is: Json, side: Side): Generator<string> {
    // Where text may now be an object too, that object's keywords say nothing about the text.
    if (was.type === 'string' && is.type === 'string') return
    for (const [name, before] of Object.entries(propertiesOf(was))) {
      const after = propertiesOf(is)[name]
      yield* (after ? compare(before, after, side) : [': is gone']).map((each) => `/${name}${each}`)
    }
    for (const keyword of NESTED) {
      const [before = true, after = true] = [was[keyword], is[keyword]]
      if (after === false && before !== false && side === 'input') yield ': now refuses other keys'
      if (before === false || after === false) continue
      yield* compare(isObject(before) ? before : {}, isObject(after) ? after : {}, side).map((each) => `/*${each}`)
    }
  }

  function compare(was: Json, is: Json, side: Side): string[] {
    if (Object.keys(side === 'input' ? is : was).length === 0) return []
    const key = was.$ref && is.$ref ? JSON.stringify([was.$ref, is.$ref, side]) : undefined
    const known = key && byReference.get(key)
    if (known) return known
    if (key) byReference.set(key, [])

    const [before, after] = [variantsOf(was, earlier.components), variantsOf(is, later.components)]
    const breaks = before.flatMap((old) => {
      const attempts = after.map((each) => [...ownBreaks(old, each, side), ...innerBreaks(old, each, side)])
      return attempts.toSorted((a, b) => a.length - b.length)[0] ?? []
    })
    if (side === 'output' && after.length > 1)
      for (const { type } of after)
        if (!before.some((old) => old.type === type)) breaks.push(`: may now be of type ${String(type)}`)
    if (key) byReference.set(key, breaks)
    return breaks
  }

  const broken = Object.entries(earlier.contracts).flatMap(([name, { input, output = {} }]) => {
    const now = later.contracts[name]
    if (!now) return `${name} is gone`
    return [
      ...compare(withBodyAsChecked(name, input), now.input, 'input').map((each) => `${name} input${each}`),
      ...compare(output, now.output ?? {}, 'output').map((each) => `${name} output${each}`),
    ]
  })
  return [...broken, ...earlier.names.filter((name) => !later.names.includes(name)).map((name) => `${name} is gone`)]
}
