interface Owned {
  workflowId: string
  executionId: string
}

/** Gives the first entry of a map, and moves it to the end. */
function rotate<Value>(turns: Map<string, Value>): Value | undefined {
  for (const [key, value] of turns) {
    turns.delete(key)
    turns.set(key, value)
    return value
  }
  return undefined
}

/** Serves by turns among workflows, within a workflow among its executions, and within an execution in order. */
export class FairQueue<Item extends Owned> {
  readonly #workflows = new Map<string, Map<string, Set<Item>>>()

  get isEmpty(): boolean {
    return this.#workflows.size === 0
  }

  add(item: Item): void {
    const executions = this.#workflows.get(item.workflowId) ?? new Map<string, Set<Item>>()
    const items = executions.get(item.executionId) ?? new Set()
    this.#workflows.set(item.workflowId, executions.set(item.executionId, items.add(item)))
  }

  delete(item: Item): void {
    const executions = this.#workflows.get(item.workflowId)
    const items = executions?.get(item.executionId)
    items?.delete(item)
    if (items?.size === 0) executions?.delete(item.executionId)
    if (executions?.size === 0) this.#workflows.delete(item.workflowId)
  }

  /** Whose turn it is. The item stays in the queue until it is deleted. */
  next(): Item | undefined {
    const executions = rotate(this.#workflows)
    const [item] = (executions && rotate(executions)) ?? []
    return item
  }

  *[Symbol.iterator](): Generator<Item> {
    for (const executions of this.#workflows.values()) for (const items of executions.values()) yield* items
  }
}
