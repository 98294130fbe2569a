// Checks the results that a person gives to steps in a fork.
import { type Problem, refuseIfAny, under } from '../kernel/errors.js'
import type { RunJob } from '../kernel/job.js'
import { type JsonObject, own, toPointer } from '../kernel/json.js'
import { type Limits, nameLimit } from '../kernel/limits.js'
import { quote } from '../kernel/wording.js'
import { toJsonSchema } from '../templates/fields.js'
import { schemaCheckJob } from '../text/jobs.js'
import { at } from '../workflows/graph.js'
import { holdersOf } from '../workflows/holders.js'
import { noSuchStep } from '../workflows/plan.js'
import { isInternal, isLoop, type Node, type Program } from '../workflows/program.js'
import { pathsDownTo } from './core/edits.js'

const innermostOf = (program: Program, node: Node): Node =>
  isLoop(node) ? innermostOf(program, at(program.nodes, node.body)) : node

/** Gives a test of nodes, by their numbers, which says why one cannot be given a result. */
export function whyUneditableIn(program: Program): (index: number) => string | undefined {
  const approvals = holdersOf(program, ({ type }) => type === 'approval')
  return (index) => {
    const { type, flow, position } = innermostOf(program, at(program.nodes, index))
    if (at(program.flows, flow).finals.includes(position)) return 'A `finally` step always runs again.'
    if (type === 'gate') return 'A gate step cannot be given a result. Change the result that it judges.'
    if (type === 'approval') return 'An approval cannot be given a result. Name it as `fromStep` to ask again.'
    return approvals.has(index) ? 'It holds an approval, which a given result would pass over.' : undefined
  }
}

/** `name` is a step's id, or for a child's step the ids on the way to it, with slashes between. */
function find(program: Program, name: string): { index: number } | { why: string } {
  let index: number | undefined
  for (const id of name.split('/')) {
    const owner = index === undefined ? undefined : at(program.nodes, index)
    if (owner && owner.type !== 'workflow')
      return { why: `Only a \`workflow\` step has steps to name. Give the ${owner.type} step its whole result.` }
    const { places, positions, plan } = at(program.flows, owner?.child ?? 0)
    index = places[own(positions, id) ?? -1]?.node
    if (index === undefined || isInternal(at(program.nodes, index)))
      return { why: noSuchStep(id, plan.topologicalOrder) }
  }
  return { index: index ?? 0 }
}

/** The node of each name. Refuses those that are no steps, or cannot be given a result. */
export function findEditable(program: Program, names: string[], pointerTo: (name: string) => string): Node[] {
  const [whyUneditable, paths] = [whyUneditableIn(program), new Set(names.map((name) => `/${name}`))]
  const nodes: Node[] = []
  function whyRefused(name: string): string | undefined {
    const found = find(program, name)
    if ('why' in found) return found.why
    nodes.push(at(program.nodes, found.index))
    const around = pathsDownTo(`/${name}`).find((path) => path !== `/${name}` && paths.has(path))
    return around
      ? `It would not run, since ${quote(around.slice(1))} is given a result too.`
      : whyUneditable(found.index)
  }
  for (const name of names) {
    const message = whyRefused(name)
    if (message) refuseIfAny([{ path: pointerTo(name), message }])
  }
  return nodes
}

/** What the step's own result has to fit. A child's is that of its final result. */
export function schemaOf(program: Program, node: Node): JsonObject | undefined {
  if (node.type === 'prompt') return node.jsonSchema
  if (node.type === 'repeat') return schemaOf(program, at(program.nodes, node.body))
  if (node.type !== 'workflow') return undefined
  const { places } = at(program.flows, node.child)
  const last = at(program.nodes, at(places, places.length - 1).node)
  return last.type === 'result' && last.responseSchema ? toJsonSchema(last.responseSchema.definition) : undefined
}

interface Checking {
  program: Program
  limits: Limits
  run: RunJob
}

async function misfitsOf(node: Node, value: unknown, checking: Checking): Promise<Problem[]> {
  const { program, limits, run } = checking
  if (node.type === 'repeat') return misfitsOf(at(program.nodes, node.body), value, checking)
  if (node.type !== 'for_each') {
    const schema = schemaOf(program, node)
    return schema ? (await run(schemaCheckJob, { schema, value })).problems : []
  }
  if (!Array.isArray(value)) return [{ path: '', message: 'Must be a list, with a result for each item.' }]
  if (value.length > limits.loopItems)
    return [{ path: '', message: `Has ${value.length} items, more than ${nameLimit(limits, 'loopItems')}.` }]
  for (const [index, item] of value.entries()) {
    // An item that failed or was skipped is null.
    const problems = item === null ? [] : await misfitsOf(at(program.nodes, node.body), item, checking)
    if (problems.length > 0) return under(`/${index}`, problems)
  }
  return []
}

export async function checkResults(results: JsonObject, checking: Checking): Promise<void> {
  const { program, limits } = checking
  const pointerTo = (name: string): string => toPointer(['results', name])
  const nodes = findEditable(program, Object.keys(results), pointerTo)
  let total = 0
  for (const [index, [name, value]] of Object.entries(results).entries()) {
    const bytes = Buffer.byteLength(JSON.stringify(value))
    total += bytes
    if (bytes > limits.resultBytes)
      refuseIfAny([
        { path: pointerTo(name), message: `Has ${bytes} bytes, more than ${nameLimit(limits, 'resultBytes')}.` },
      ])
    if (total > limits.executionBytes)
      refuseIfAny([{ path: '/results', message: `Their bytes pass ${nameLimit(limits, 'executionBytes')}.` }])
    refuseIfAny(under(pointerTo(name), await misfitsOf(at(nodes, index), value, checking)))
  }
}
