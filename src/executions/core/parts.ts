// A step's parts: the runs that it opens beneath itself and waits for. Each has its own path, work and retries, so a
// crash repeats none that has settled. What a step does once a part has settled is in reactions.ts.
import { isLoop, type Node } from '../../workflows/program.js'
import { resultOf, type Run, type State } from './state.js'
import type { Change, PartKind, Path, Ref } from './stored.js'

interface PartType {
  /** What its name starts with, before its index. The log holds these names. */
  mark: string
  nodeAt: (owner: Node, index: number) => number | undefined
}

const PART_TYPES: Record<PartKind, PartType> = {
  item: { mark: '', nodeAt: (owner) => (isLoop(owner) ? owner.body : undefined) },
  judge: { mark: '~', nodeAt: ({ judges }, index) => judges[index] },
  check: { mark: '~c', nodeAt: ({ checks }, index) => checks?.[index] },
  toolCall: { mark: '~t', nodeAt: ({ toolCall }) => toolCall },
  undo: { mark: '~undo', nodeAt: ({ undo }) => undo },
  guardedCall: { mark: '~g', nodeAt: ({ guards }, index) => guards?.[index] },
}
const KINDS_BY_MARK = new Map(Object.entries(PART_TYPES).map(([kind, { mark }]) => [mark, kind as PartKind]))

export function partPath(owner: Path, kind: PartKind, index?: number): Path {
  return `${owner}/${PART_TYPES[kind].mark}${index ?? ''}`
}

/** Reads the last piece of a part's path. */
export function partNamed(owner: Node, name: string): { part: PartKind; node: number; index?: number } {
  const digits = name.search(/\d|$/)
  const part = KINDS_BY_MARK.get(name.slice(0, digits))
  const index = digits < name.length ? parseInt(name.slice(digits), 10) : undefined
  const node = part && PART_TYPES[part].nodeAt(owner, index ?? 0)
  if (!part || node === undefined) throw new Error(`A ${owner.type} step has no part "${name}"`)
  return { part, node, index }
}

export function partAt(state: State, owner: Run, kind: PartKind, index: number): Run | undefined {
  return state.runs[partPath(owner.path, kind, index)]
}

export function openPart(owner: Run, kind: PartKind, index: number, prepared?: Ref): Change {
  return { type: 'step.opened', path: partPath(owner.path, kind, index), prepared }
}

/** Opens a part for each request, all at once. */
export function openParts(owner: Run, kind: PartKind, requests: Ref[]): Change[] {
  return requests.map((prepared, index) => openPart(owner, kind, index, prepared))
}

export function resultsOfParts(state: State, owner: Run, kind: PartKind, count: number): Ref[] {
  return Array.from({ length: count }, (_part, index) => resultOf(partAt(state, owner, kind, index)))
}

export function haveAllCompleted(state: State, owner: Run, kind: PartKind, count: number): boolean {
  for (let index = count - 1; index >= 0; index--)
    if (partAt(state, owner, kind, index)?.status !== 'completed') return false
  return true
}
