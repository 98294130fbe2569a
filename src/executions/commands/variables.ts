import { toGateResults } from '../../gates/score.js'
import type { Evaluation } from '../../gates/schema.js'
import { type JsonObject, own, toText } from '../../kernel/json.js'
import { renderJob } from '../../text/jobs.js'
import { NAMES_OF_INPUTS, type Node } from '../../workflows/program.js'
import type { Bindings } from '../core/bindings.js'
import { storedIn } from '../core/refs.js'
import type { Ref } from '../core/stored.js'
import type { Rendering } from './context.js'

/** Inputs up to this size are all handed over, so that a misspelt name can be answered with the right one. */
const SMALL_INPUTS_BYTES = 4096
/** Users choose the names of variables. An object with no prototype at all would be several times slower to fill. */
const NOTHING_INHERITED = Object.create(null) as object

function previousOf(parts: unknown[], inputs: JsonObject): unknown {
  if (parts.length === 0) return own(inputs, 'content')
  return parts.length === 1 ? parts[0] : parts.map(toText).join('\n\n')
}

/** The inputs, the steps, the bound names' values and the parts of `previous`, in that order. */
export function refsOf(bindings: Bindings, { reads }: Node): Ref[] {
  if (reads.names.length === 0) return []
  const refs: Ref[] = [bindings.inputs, bindings.steps]
  for (const name of bindings.names) refs.push(name[1])
  return bindings.previous ? refs.concat(bindings.previous) : refs
}

/** The variables that the node's templates read. `values` are those of `refsOf`. */
export function toVariables(values: unknown[], bindings: Bindings, { reads: { names } }: Node): JsonObject {
  if (values.length === 0) return {}
  const inputs = values[0] as JsonObject
  const steps = values[1] as Record<string, JsonObject>
  const variables = Object.create(NOTHING_INHERITED) as JsonObject
  const isWhole = names === 'all' || storedIn(bindings.inputs).every(({ bytes }) => bytes <= SMALL_INPUTS_BYTES)
  for (const name of isWhole ? Object.keys(inputs) : names) variables[name] = own(inputs, name)
  let next = 2
  for (const { 0: name, 2: index } of bindings.names) {
    const value = values[next++]
    variables[name] = index === undefined ? value : (value as unknown[])[index]
  }
  for (const name of NAMES_OF_INPUTS) if (names === 'all' || names.includes(name)) variables[name] = inputs
  variables.execution = { id: bindings.executionId }
  for (const { 0: stepId } of bindings.steps.fields) {
    const facts = steps[stepId]
    if (facts?.gateResults) facts.gateResults = toGateResults(facts.gateResults as Evaluation[])
  }
  variables.steps = steps
  variables.previous = bindings.previous && previousOf(values.slice(next), inputs)
  return variables
}

/** Loads the node's variables, with a prompt step's own `inputs` on top: all of them, or just those in `only`. */
export async function loadOwnVariables(bindings: Bindings, context: Rendering, only?: string[]): Promise<JsonObject> {
  const { node, read, run } = context
  const variables = toVariables(await read(refsOf(bindings, node)), bindings, node)
  const wanted = Object.entries(((node.type === 'prompt' || node.type === 'guarded_call') && node.inputs) || {}).filter(
    ([name]) => only?.includes(name) ?? true,
  )
  if (wanted.length === 0) return variables
  return {
    ...variables,
    ...((await run(renderJob, { template: Object.fromEntries(wanted), variables })) as JsonObject),
  }
}
