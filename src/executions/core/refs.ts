/** A value that is stored once. Equal values have the same key. */
export interface Stored {
  key: string
  bytes: number
}

/** How state and events refer to a value: a stored one, a short one in place, or one assembled from others. */
export type Ref = null | Stored | { value: unknown } | { list: Ref[] } | { fields: [string, Ref][] }

export function storedIn(ref: Ref | undefined): Stored[] {
  if (!ref || 'value' in ref) return []
  if ('key' in ref) return [ref]
  return 'list' in ref ? ref.list.flatMap(storedIn) : ref.fields.flatMap(([, each]) => storedIn(each))
}

export function bytesOf(ref: Ref | undefined): number {
  return ref && 'key' in ref ? ref.bytes : storedIn(ref).reduce((sum, { bytes }) => sum + bytes, 0)
}
