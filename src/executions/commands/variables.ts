import { toGateResults } from '../../gates/score.js'
import type { Evaluation } from '../../gates/schema.js'
import { type JsonObject, own, toText } from '../../kernel/json.js'
import { renderJob } from '../../text/jobs.js'
import type { Bindings } from '../core/bindings.js'
import { bytesOf } from '../core/refs.js'
import type { Context } from './context.js'

/** Inputs up to this size are all handed over, so that a misspelt name can be answered with the right one. */
const SMALL_INPUTS_BYTES = 4096

function previousOf(parts: unknown[], inputs: JsonObject): unknown {
  return parts.length > 1 ? parts.map(toText).join('\n\n') : parts.length === 1 ? parts[0] : own(inputs, 'content')
}

/** The variables that the node's templates read. */
export async function loadVariables(bindings: Bindings, { node, read }: Context): Promise<JsonObject> {
  const { names } = node.reads
  if (names.length === 0) return {}
  const refs = [bindings.inputs, bindings.steps, ...bindings.names.map(([, ref]) => ref), ...(bindings.previous ?? [])]
  const [inputs, steps, ...rest] = (await read(refs)) as [JsonObject, Record<string, JsonObject>, ...unknown[]]

  const isRead = (name: string): boolean => names === 'all' || names.includes(name)
  const bare =
    names === 'all' || bytesOf(bindings.inputs) <= SMALL_INPUTS_BYTES
      ? inputs
      : Object.fromEntries(names.map((name) => [name, own(inputs, name)]))
  // With no prototype, since users choose the names.
  const variables = Object.assign(Object.create(null) as JsonObject, bare)
  for (const [place, [name, , index]] of bindings.names.entries())
    variables[name] = index === undefined ? rest[place] : (rest[place] as unknown[])[index]
  if (isRead('inputs')) variables.inputs = inputs
  if (isRead('input_data')) variables.input_data = inputs
  variables.execution = { id: bindings.executionId }
  for (const facts of Object.values(steps))
    if (facts.gateResults) facts.gateResults = toGateResults(facts.gateResults as Evaluation[])
  variables.steps = steps
  variables.previous = bindings.previous && previousOf(rest.slice(bindings.names.length), inputs)
  return variables
}

/** With a prompt step's own `inputs` on top: all of them, or just those in `only`. */
export async function loadOwnVariables(bindings: Bindings, context: Context, only?: string[]): Promise<JsonObject> {
  const { node, run } = context
  const variables = await loadVariables(bindings, context)
  const wanted = Object.entries((node.type === 'prompt' && node.inputs) || {}).filter(
    ([name]) => only?.includes(name) ?? true,
  )
  if (wanted.length === 0) return variables
  return {
    ...variables,
    ...((await run(renderJob, { template: Object.fromEntries(wanted), variables })) as JsonObject),
  }
}
