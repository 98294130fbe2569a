// Which steps wait for which, asked while more needs are still being found.
export interface Node<Self> {
  needs: Set<Self>
  /** Whether any step needs it. */
  isNeeded?: boolean
}

export function need<Self extends Node<Self>>(node: Self, needed: Self): void {
  node.needs.add(needed)
  needed.isNeeded = true
}

/** The nearest that fits. */
export function findAncestor<Self extends Node<Self>>(node: Self, fits: (ancestor: Self) => boolean): Self | undefined {
  const ancestors = new Set(node.needs)
  for (const ancestor of ancestors) {
    if (fits(ancestor)) return ancestor
    for (const further of ancestor.needs) ancestors.add(further)
  }
  return undefined
}

/** If so, `other` cannot wait for `node` too. */
export function waitsFor<Self extends Node<Self>>(node: Self, other: Self): boolean {
  return (
    node === other || (other.isNeeded === true && findAncestor(node, (ancestor) => ancestor === other) !== undefined)
  )
}
