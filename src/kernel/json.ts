export type JsonObject = Record<string, unknown>
export type Path = readonly (string | number)[]

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

/** The digits of a whole number that a double would round. Such a number is kept as text, wherever it comes from. */
export function isLongInteger(value: unknown): value is `${bigint}` {
  return typeof value === 'string' && /^-?[1-9]\d{15,}$/.test(value) && !Number.isSafeInteger(Number(value))
}

/** Users choose their own keys, and `constructor` is as good a name as any. */
export function own<Value>(record: Record<string, Value> | undefined, key: string): Value | undefined {
  return record && Object.hasOwn(record, key) ? record[key] : undefined
}

/** Through objects and lists. Undefined where the path leads nowhere. */
export function valueAt(root: unknown, path: Path): unknown {
  const follow = (holder: unknown, key: string | number): unknown =>
    typeof holder === 'object' && holder !== null ? own(holder as JsonObject, String(key)) : undefined
  return path.reduce(follow, root)
}

/** `Object.fromEntries`, which on Node 20 takes several times as long. */
export function fromEntries<Value>(entries: [string, Value][]): Record<string, Value> {
  const record: Record<string, Value> = {}
  for (const entry of entries) {
    // Assigning to that key would set the prototype.
    if (entry[0] === '__proto__') return Object.fromEntries(entries)
    record[entry[0]] = entry[1]
  }
  return record
}

/**
 * `{ ...first, ...second }`, for our own objects on a busy path. On Node 20 a spread that comes first, and is then given
 * more keys, makes a new hidden class each time, and takes twenty times as long.
 */
export function merged<First extends object, Second extends object>(first: First, second: Second): First & Second {
  return Object.assign({}, first, second)
}

export function mapValues<From, To>(
  record: Record<string, From>,
  change: (value: From, key: string) => To,
): Record<string, To> {
  return fromEntries(Object.keys(record).map((key) => [key, change(record[key] as From, key)]))
}

export function toPointer(path: Path): string {
  return path.map((key) => `/${String(key).replaceAll('~', '~0').replaceAll('/', '~1')}`).join('')
}

export function fromPointer(pointer: string): string[] {
  const [, ...keys] = pointer.split('/')
  return keys.map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'))
}

/** How a value reads inside text: null as nothing, text as it is, anything else as JSON. */
export function toText(value: unknown): string {
  if (value === null || value === undefined) return ''
  return typeof value === 'string' ? value : JSON.stringify(value)
}

/** How a value is shown to a person: text as it is, anything else as indented JSON. */
export function toReadable(value: unknown): string {
  return typeof value === 'string' ? value : JSON.stringify(value ?? null, null, 2)
}

/** The same text for equal values, whatever the order of their keys. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(value, (_key, each: unknown) =>
    isObject(each) ? Object.fromEntries(Object.entries(each).sort(([a], [b]) => (a < b ? -1 : 1))) : each,
  )
}

/** About the length of `value` as JSON, never more. Counting stops past `ceiling`, so a huge value costs little. */
export function weigh(value: unknown, ceiling: number): number {
  let weight = 0
  const waiting = [value]
  while (waiting.length > 0 && weight <= ceiling) {
    const next = waiting.pop()
    weight += typeof next === 'string' ? next.length : 1
    if (typeof next !== 'object' || next === null) continue
    const keys = Array.isArray(next) ? [] : Object.keys(next)
    weight += Array.isArray(next) ? next.length : 2 * keys.length
    if (weight > ceiling) break
    if (Array.isArray(next)) for (const member of next) waiting.push(member)
    for (const key of keys) waiting.push(key, (next as JsonObject)[key])
  }
  return weight
}

/** Counts `value` itself, and all that its lists and objects hold. */
export function hasAtMostValues(value: unknown, ceiling: number): boolean {
  const found = [value]
  for (const next of found) {
    if (typeof next !== 'object' || next === null) continue
    const members: unknown[] = Array.isArray(next) ? next : Object.keys(next)
    if (found.length + members.length > ceiling) return false
    for (const member of Array.isArray(next) ? members : Object.values(next)) found.push(member)
  }
  return true
}

export function weighsAtMost(value: unknown, ceiling: number): boolean {
  if (typeof value === 'string') return value.length <= ceiling
  return (typeof value === 'object' ? weigh(value, ceiling) : 1) <= ceiling
}
