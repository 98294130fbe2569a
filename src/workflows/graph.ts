// Graphs over the numbers 0 to n - 1. Nothing here recurses, since a workflow may be thousands of steps deep.

/** For each vertex, the vertices that must come before it. */
export type Needs = readonly (readonly number[])[]

/** Fails loudly where an index must be in range. */
export function at<Item>(items: readonly Item[], index: number): Item {
  const item = items[index]
  if (item === undefined) throw new RangeError(`Nothing is at index ${index}`)
  return item
}

export function invert(needs: Needs): number[][] {
  const neededBy = needs.map((): number[] => [])
  for (const [vertex, before] of needs.entries()) for (const each of before) at(neededBy, each).push(vertex)
  return neededBy
}

/** Always takes the lowest vertex that is ready. In a `cycle`, each vertex needs the next, and the last the first. */
export function sortTopologically(needs: Needs): { order: number[] } | { cycle: number[] } {
  const neededBy = invert(needs)
  const unmet = needs.map((before) => before.length)
  const order: number[] = []
  const ready = [...needs.keys()].filter((vertex) => unmet[vertex] === 0).reverse()
  for (let vertex = ready.pop(); vertex !== undefined; vertex = ready.pop()) {
    order.push(vertex)
    for (const next of at(neededBy, vertex)) {
      unmet[next] = at(unmet, next) - 1
      if (unmet[next] === 0) ready.splice(ready.findLastIndex((each) => each > next) + 1, 0, next)
    }
  }
  if (order.length === needs.length) return { order }

  // Every vertex that is left needs another that is left, so following them must come round.
  const isLeft = (vertex: number): boolean => at(unmet, vertex) > 0
  const walk = new Set<number>()
  let vertex = unmet.findIndex((count) => count > 0)
  for (; !walk.has(vertex); vertex = at(needs, vertex).find(isLeft) ?? vertex) walk.add(vertex)
  return { cycle: [...walk].slice([...walk].indexOf(vertex)) }
}

/** A set of vertices, 32 to a number. */
export type Bits = number[]

export function hasBit(bits: Bits, vertex: number): boolean {
  return ((bits[vertex >>> 5] ?? 0) & (1 << (vertex & 31))) !== 0
}

export function listBits(bits: Bits): number[] {
  return Array.from({ length: bits.length * 32 }, (_, vertex) => vertex).filter((vertex) => hasBit(bits, vertex))
}

/** The vertices must be numbered in topological order. */
export function ancestorsOf(needs: Needs): Bits[] {
  const all: Bits[] = []
  for (const [vertex, before] of needs.entries()) {
    const bits = Array.from<number>({ length: (vertex + 31) >>> 5 }).fill(0)
    // The latest first: what it brings often makes the earlier ones needless.
    for (const each of before.toSorted((a, b) => b - a)) {
      if (hasBit(bits, each)) continue
      at(all, each).forEach((word, index) => (bits[index] = at(bits, index) | word))
      bits[each >>> 5] = at(bits, each >>> 5) | (1 << (each & 31))
    }
    all.push(bits)
  }
  return all
}

/** `starts`, and all that following `next` leads to. */
export function reachable(starts: Iterable<number>, next: (vertex: number) => Iterable<number>): Set<number> {
  const reached = new Set(starts)
  for (const vertex of reached) for (const each of next(vertex)) reached.add(each)
  return reached
}
