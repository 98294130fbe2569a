// Which steps read an input that has another value in a fork.
import { isObject, type JsonObject } from '../../kernel/json.js'
import { at } from '../../workflows/graph.js'
import type { Node, Program } from '../../workflows/program.js'
import { nodesAlong } from './by-value.js'
import type { Path } from './stored.js'

export interface InputChange {
  before: JsonObject
  after: JsonObject
}

/** Follows `keys` only through fields that are there, since one like `size` or `first` speaks of its holder as a whole. */
function differsAt(before: unknown, after: unknown, [key, ...rest]: string[]): boolean {
  if (key !== undefined && isObject(before) && isObject(after)) {
    const [was, is] = [Object.hasOwn(before, key), Object.hasOwn(after, key)]
    if (was && is) return differsAt(before[key], after[key], rest)
    if (was || is || !['size', 'first', 'last'].includes(key)) return was !== is
  }
  return !isSame(before, after)
}

function isSame(a: unknown, b: unknown): boolean {
  if (Array.isArray(a) && Array.isArray(b))
    return a.length === b.length && a.every((each, index) => isSame(each, b[index]))
  if (!isObject(a) || !isObject(b)) return a === b
  const keys = Object.keys(a)
  return keys.length === Object.keys(b).length && keys.every((key) => Object.hasOwn(b, key) && isSame(a[key], b[key]))
}

/** By position in the root: whether no step before may give a result, so that `previous` is the input `content`. */
function mayHaveNoPrevious({ flows, nodes }: Program): boolean[] {
  const { places } = at(flows, 0)
  const [maySkip, mayLack]: [boolean[], boolean[]] = [[], []]
  const mayGiveNothing = (position: number): boolean | undefined =>
    maySkip[position] || (at(nodes, at(places, position).node).traits.isTransparent && mayLack[position])
  for (const { node, join, dependencies } of places) {
    maySkip.push(
      at(nodes, node).when !== undefined || (join !== 'settled' && dependencies.some((each) => maySkip[each])),
    )
    mayLack.push(
      dependencies.length === 0 || (dependencies.every(mayGiveNothing) && dependencies.some((each) => mayLack[each])),
    )
  }
  return mayLack
}

/** Gives a test of paths. It is false for a step of a child, whose own inputs are part of its basis. */
export function readersOfChange(program: Program, { before, after }: InputChange): (path: Path) => boolean {
  if (isSame(before, after)) return () => false
  const mayReadContent = differsAt(before, after, ['content']) ? mayHaveNoPrevious(program) : []
  const verdicts = new Map<Node, boolean>()
  function readsChange({ reads: { names, inputs }, position }: Node): boolean {
    if (mayReadContent[position] && names !== 'all' && names.includes('previous')) return true
    return inputs.some((keys) => differsAt(before, after, keys))
  }
  return (path) => {
    const nodes = nodesAlong(program, path) ?? []
    const node = nodes.at(-1)
    if (!node || nodes.slice(0, -1).some(({ type }) => type === 'workflow')) return false
    if (!verdicts.has(node)) verdicts.set(node, readsChange(node))
    return verdicts.get(node) === true
  }
}
