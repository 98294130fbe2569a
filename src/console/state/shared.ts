import { useEffect, useState } from 'preact/hooks'

/** A value outside the tree, which components follow with `use`. */
export interface Shared<Value> {
  get: () => Value
  set: (value: Value) => void
  use: () => Value
}

export function shared<Value>(value: Value): Shared<Value> {
  const listeners = new Set<() => void>()
  return {
    get: () => value,
    set(next) {
      value = next
      for (const listener of listeners) listener()
    },
    use() {
      const [, show] = useState(() => value)
      useEffect(() => {
        const listener = (): void => show(() => value)
        listeners.add(listener)
        listener()
        return () => listeners.delete(listener)
      }, [])
      return value
    },
  }
}
