// What differs between two programs of a workflow: its steps, and what its loops do with an item.
import { canonicalJson, own } from '../../kernel/json.js'
import { at } from '../../workflows/graph.js'
import { childOf, type Flow, isLoop, type Node, type Program } from '../../workflows/program.js'
import { innermostItemOf, nodesAlong } from './by-value.js'
import type { Path } from './stored.js'

/** Describes as text all that decides a step's result, which leaves out its retries and its timeout. */
class Describer {
  readonly #program: Program
  /** The same number for equal texts, so that a child that many steps call is spelled out once. */
  readonly #numbers: Map<string, number>
  readonly #children = new Map<number, number | 'itself'>()
  readonly #items = new Map<Node, string>()

  constructor(program: Program, numbers: Map<string, number>) {
    this.#program = program
    this.#numbers = numbers
  }

  steps(flow: Flow): string[] {
    const outputs = new Map(
      Object.entries(flow.outputs).flatMap(([name, positions]) => positions.map((position) => [position, name])),
    )
    return flow.places.map(({ stepId, join, dependencies, node }, position) =>
      canonicalJson([stepId, join, outputs.get(position), idsOf(flow, dependencies), this.#node(node)]),
    )
  }

  /** What is done with the item at `path`, and the names of the items around it. Nothing if there is no such loop. */
  item(path: Path): string | undefined {
    const nodes = nodesAlong(this.#program, path)
    const loop = nodes?.at(-2)
    if (!nodes || loop?.type !== 'for_each') return undefined
    if (!this.#items.has(loop)) {
      const around = nodes.slice(
        nodes.findLastIndex((node, index) => index < nodes.length - 1 && !isLoop(node)) + 1,
        -1,
      )
      const names = around.map((node) => (node.type === 'for_each' ? node.as : null))
      this.#items.set(loop, canonicalJson([names, this.#node(loop.body)]))
    }
    return this.#items.get(loop)
  }

  #node(index: number): unknown {
    const node = at(this.#program.nodes, index)
    const {
      flow,
      position: _position,
      reads: _reads,
      traits: _traits,
      judges: _judges,
      checks: _checks,
      toolCall: _toolCall,
      undo: _undo,
      cache: _cache,
      guards,
      retry: _retry,
      timeoutMs: _timeoutMs,
      ...essence
    } = node
    if (isLoop(node)) return { ...essence, body: this.#node(node.body) }
    if (node.type === 'gate') return { ...essence, reach: idsOf(at(this.#program.flows, flow), node.reach.repairs) }
    if (guards) return { ...essence, guards: guards.map((guard) => this.#node(guard)) }
    const child = childOf(node)
    return child === undefined ? essence : { ...essence, child: this.#child(child) }
  }

  #child(index: number): unknown {
    if (!this.#children.has(index)) {
      const flow = at(this.#program.flows, index)
      this.#children.set(index, 'itself')
      const text = canonicalJson([flow.id, flow.inputSchema, this.steps(flow)])
      if (!this.#numbers.has(text)) this.#numbers.set(text, this.#numbers.size)
      this.#children.set(index, this.#numbers.get(text) ?? 0)
    }
    return this.#children.get(index)
  }
}

const idsOf = (flow: Flow, positions: number[]): string[] => positions.map((each) => at(flow.places, each).stepId)

export interface Comparison {
  /** The positions, in the later program, of the root's steps that are new or changed. */
  changedSteps: number[]
  /** The path is, or is inside, a `for_each` item with which both programs do the same, whatever else has changed. */
  isInSameItem: (path: Path) => boolean
}

export function compare(before: Program, after: Program): Comparison {
  const numbers = new Map<string, number>()
  const [earlier, later] = [new Describer(before, numbers), new Describer(after, numbers)]
  const [oldRoot, newRoot] = [at(before.flows, 0), at(after.flows, 0)]
  const [oldTexts, newTexts] = [earlier.steps(oldRoot), later.steps(newRoot)]
  return {
    changedSteps: newRoot.places.flatMap(({ stepId }, position) =>
      oldTexts[own(oldRoot.positions, stepId) ?? -1] === newTexts[position] ? [] : position,
    ),
    isInSameItem(path) {
      const item = innermostItemOf(path)
      return item !== undefined && earlier.item(item) !== undefined && earlier.item(item) === later.item(item)
    },
  }
}
