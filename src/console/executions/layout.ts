import { Graph, layout } from '@dagrejs/dagre'
import type { Step } from './steps-view.js'

export const BOX = { width: 176, height: 52 }
const GAP = { x: 20, y: 36 }
/** With more steps and edges than this, dagre takes seconds. */
const MOST_FOR_DAGRE = 300
/** A narrow drawing that is longer than this would be a thin line once it fits its panel. */
const LONGEST_SIDE = 2000

interface Point {
  x: number
  y: number
}

export interface Drawing {
  width: number
  height: number
  /** The centre of each step. */
  centres: Map<string, Point>
  /** All edges as one SVG path. */
  edges: string
}

interface Placing {
  centres: Map<string, Point>
  bendsOf: (from: string, to: string) => Point[]
}

function withDagre(steps: Step[]): Placing {
  const graph = new Graph().setGraph({ nodesep: GAP.x, ranksep: GAP.y }).setDefaultEdgeLabel(() => ({}))
  // Ids get a prefix, since dagre keeps steps in plain objects, and `constructor` is a valid id.
  for (const { stepId, dependencies } of steps) {
    graph.setNode(`/${stepId}`, { ...BOX })
    for (const dependency of dependencies) graph.setEdge(`/${dependency}`, `/${stepId}`)
  }
  layout(graph)
  return {
    centres: new Map(steps.map(({ stepId }) => [stepId, graph.node(`/${stepId}`) as Point])),
    bendsOf: (from, to) => (graph.edge(`/${from}`, `/${to}`) as { points: Point[] }).points.slice(2, -2),
  }
}

/** Each step in a row below its deepest dependency. Long rows wrap, and many go on in the next column, as text does. */
function inRows(steps: Step[]): Placing {
  const [depths, levels] = [new Map<string, number>(), [] as string[][]]
  for (const { stepId, dependencies } of steps) {
    const depth = dependencies.reduce((deepest, each) => Math.max(deepest, (depths.get(each) ?? 0) + 1), 0)
    depths.set(stepId, depth)
    ;(levels[depth] ??= []).push(stepId)
  }
  const cell = { width: BOX.width + GAP.x, height: BOX.height + GAP.y }
  const longest = levels.reduce((most, { length }) => Math.max(most, length), 1)
  const across = Math.min(longest, Math.ceil(Math.sqrt((steps.length * cell.height) / cell.width)))
  const rows = levels.flatMap((level) =>
    Array.from({ length: Math.ceil(level.length / across) }, (_, row) => level.slice(row * across, (row + 1) * across)),
  )
  const columns = Math.max(Math.round(Math.sqrt((rows.length * cell.height) / (across * cell.width))), 1)
  const down = Math.ceil(rows.length / columns)
  const centres = rows.flatMap((row, index) =>
    row.map((stepId, place): [string, Point] => [
      stepId,
      {
        x: (Math.floor(index / down) * across + place) * cell.width + BOX.width / 2,
        y: (index % down) * cell.height + BOX.height / 2,
      },
    ]),
  )
  return { centres: new Map(centres), bendsOf: () => [] }
}

function isLongAndNarrow({ centres }: Placing): boolean {
  const points = [...centres.values()]
  const [width, height] = [Math.max(...points.map(({ x }) => x)), Math.max(...points.map(({ y }) => y))]
  return Math.max(width, height) > Math.max(LONGEST_SIDE, 3 * Math.min(width, height))
}

function curveThrough(points: Point[]): string {
  const parts = points.map(({ x, y }, index) => {
    const before = points[index - 1]
    return before ? `C${before.x} ${(before.y + y) / 2} ${x} ${(before.y + y) / 2} ${x} ${y}` : `M${x} ${y}`
  })
  return `${parts.join('')}m-4 -5l4 5l4 -5`
}

export function draw(steps: Step[]): Drawing {
  const size = steps.reduce((sum, { dependencies }) => sum + 1 + dependencies.length, 0)
  const placing = size > MOST_FOR_DAGRE ? undefined : withDagre(steps)
  const { centres, bendsOf } = !placing || isLongAndNarrow(placing) ? inRows(steps) : placing
  const edgeOf = (stepId: string, side: number): Point => {
    const { x = 0, y = 0 } = centres.get(stepId) ?? {}
    return { x, y: y + (side * BOX.height) / 2 }
  }
  const lines = steps.flatMap(({ stepId, dependencies }) =>
    dependencies.map((from) => [edgeOf(from, 1), ...bendsOf(from, stepId), edgeOf(stepId, -1)]),
  )
  const points = [...centres.values(), ...lines.flat()]
  return {
    width: points.reduce((most, { x }) => Math.max(most, x), 0) + BOX.width / 2,
    height: points.reduce((most, { y }) => Math.max(most, y), 0) + BOX.height / 2,
    centres,
    edges: lines.map(curveThrough).join(''),
  }
}
