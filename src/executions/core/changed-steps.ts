// Which steps of a workflow differ between two of its programs.
import { canonicalJson, own } from '../../kernel/json.js'
import { at } from '../../workflows/graph.js'
import { type Flow, isLoop, type Node, type Program } from '../../workflows/program.js'

/** For each step of `flow`, all that decides what it gives. How often it is retried, and for how long, does not. */
function describeSteps(program: Program, flow: Flow, describeChild: (child: number) => unknown): string[] {
  const idsOf = (positions: number[]): string[] => positions.map((each) => at(flow.places, each).stepId)
  function describeNode(node: Node): unknown {
    const {
      flow: _flow,
      position: _position,
      reads: _reads,
      traits: _traits,
      judges: _judges,
      toolCall: _toolCall,
      retry: _retry,
      timeoutMs: _timeoutMs,
      ...essence
    } = node
    if (isLoop(node)) return { ...essence, body: describeNode(at(program.nodes, node.body)) }
    if (node.type === 'gate') return { ...essence, reach: idsOf(node.reach.repairs) }
    return node.type === 'workflow' ? { ...essence, child: describeChild(node.child) } : essence
  }
  const outputs = new Map(
    Object.entries(flow.outputs).flatMap(([name, positions]) => positions.map((position) => [position, name])),
  )
  return flow.places.map(({ stepId, join, dependencies, node }, position) =>
    canonicalJson([stepId, join, outputs.get(position), idsOf(dependencies), describeNode(at(program.nodes, node))]),
  )
}

/** Gives the same number for equal texts, so that a child that many steps call is spelled out once. */
function describeRoot(program: Program, numbers: Map<string, number>): string[] {
  const described = new Map<number, number | 'itself'>()
  function describeChild(index: number): unknown {
    if (!described.has(index)) {
      const flow = at(program.flows, index)
      described.set(index, 'itself')
      const text = canonicalJson([flow.id, flow.inputSchema, describeSteps(program, flow, describeChild)])
      if (!numbers.has(text)) numbers.set(text, numbers.size)
      described.set(index, numbers.get(text) ?? 0)
    }
    return described.get(index)
  }
  return describeSteps(program, at(program.flows, 0), describeChild)
}

function withoutLists(program: Program): Program {
  const { places } = at(program.flows, 0)
  const isStepOfRoot = (node: Node): boolean => program.nodes[places[node.position]?.node ?? -1] === node
  const blank = { items: [], concurrency: 0, maxFailures: 0 }
  return {
    ...program,
    nodes: program.nodes.map((node) => (node.type === 'for_each' && isStepOfRoot(node) ? { ...node, ...blank } : node)),
  }
}

/** Positions in `after`. With `ignoresLists`, a `for_each` has changed only if what it does with an item has. */
export function changedSteps(before: Program, after: Program, { ignoresLists = false } = {}): number[] {
  if (ignoresLists) return changedSteps(withoutLists(before), withoutLists(after))
  const numbers = new Map<string, number>()
  const [oldTexts, newTexts] = [describeRoot(before, numbers), describeRoot(after, numbers)]
  const { positions } = at(before.flows, 0)
  return at(after.flows, 0).places.flatMap(({ stepId }, position) =>
    oldTexts[own(positions, stepId) ?? -1] === newTexts[position] ? [] : position,
  )
}
