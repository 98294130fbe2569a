import type { Ref, Stored } from './stored.js'

export const isAssembled = (ref: Ref): boolean => ref !== null && ('list' in ref || 'fields' in ref)

export function storedIn(ref: Ref | undefined): Stored[] {
  if (!ref || 'value' in ref) return []
  if ('key' in ref) return [ref]
  return 'list' in ref ? ref.list.flatMap(storedIn) : ref.fields.flatMap(([, each]) => storedIn(each))
}

/** The size of the parts alone, without the brackets and names that would join them. */
export function bytesOf(ref: Ref | undefined): number {
  if (!ref) return 0
  if ('key' in ref) return ref.bytes
  if ('value' in ref) return (typeof ref.value === 'number' ? String(ref.value) : JSON.stringify(ref.value)).length
  const parts = 'list' in ref ? ref.list : ref.fields.map(([, part]) => part)
  return parts.reduce((sum, part) => sum + bytesOf(part), 0)
}
