// Which steps of an mcp-cli workflow wait for which. The graph grows while the steps are converted.
import type { Entry } from '../entry.js'

export interface StepNode {
  entry: Entry
  id: string
  /** The id of the `repeat` step, for a loop that goes in rounds. */
  repeatId?: string
  /** Its place in the order of the file. */
  position: number
  isLeftOut: boolean
  needs: Set<StepNode>
  /** Whether any step needs it. */
  isNeeded?: boolean
}

export function need(node: StepNode, needed: StepNode): void {
  node.needs.add(needed)
  needed.isNeeded = true
}

/** The nearest step that `node` waits for and that fits. */
export function findAncestor(node: StepNode, fits: (ancestor: StepNode) => boolean): StepNode | undefined {
  const ancestors = new Set(node.needs)
  for (const ancestor of ancestors) {
    if (fits(ancestor)) return ancestor
    for (const further of ancestor.needs) ancestors.add(further)
  }
  return undefined
}

/** Whether `node` is `other` or waits for it. A need in the other direction would then be a cycle. */
export function waitsFor(node: StepNode, other: StepNode): boolean {
  return (
    node === other || (other.isNeeded === true && findAncestor(node, (ancestor) => ancestor === other) !== undefined)
  )
}
