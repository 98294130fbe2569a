import { at, invert, reachable } from './graph.js'
import { isLoop, type Node, type Program } from './program.js'

/** The nodes that pass `test`, or have one that does somewhere inside. The program may have faults. */
export function holdersOf({ nodes, flows }: Program, test: (node: Node) => boolean): Set<number> {
  const parts = nodes.map((node) => {
    if (node.type === 'workflow') return flows[node.child]?.places.map((place) => place.node) ?? []
    return isLoop(node) ? [node.body] : []
  })
  const holders = invert(parts)
  return reachable(
    nodes.flatMap((node, index) => (test(node) ? index : [])),
    (index) => at(holders, index),
  )
}
