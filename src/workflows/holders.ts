import { at, invert, reachable } from './graph.js'
import { childOf, isLoop, type Node, type Program } from './program.js'

/**
 * The nodes that pass `test`, or have one that does somewhere inside. With `isThroughTools`, a prompt step also holds its
 * guards and the workflows that it lends. The program may have faults.
 */
export function holdersOf(
  { nodes, flows }: Program,
  test: (node: Node) => boolean,
  { isThroughTools = false } = {},
): Set<number> {
  const parts = nodes.map((node) => {
    const child = childOf(node)
    if (child !== undefined) return flows[child]?.places.map((place) => place.node) ?? []
    if (isLoop(node)) return [node.body]
    return (isThroughTools && node.guards) || []
  })
  const holders = invert(parts)
  return reachable(
    nodes.flatMap((node, index) => (test(node) ? index : [])),
    (index) => at(holders, index),
  )
}
