// The tools that a prompt step lends its model, and which guard each of the model's calls comes under.
import { describeProblem, type Problem } from '../../kernel/errors.js'
import type { RunJob } from '../../kernel/job.js'
import { fromPointer, isObject, type JsonObject } from '../../kernel/json.js'
import type { ToolCall } from '../../kernel/shapes.js'
import type { Relayed } from '../../models/relayed.js'
import { renderJob, schemaCheckJob, toolSchemaCheckJob } from '../../text/jobs.js'
import { portable, propertiesOf, requiredOf, without } from '../../text/portable-schema.js'
import type { Tool } from '../../tools/schema.js'
import { freeName, nameOfCall, openToolbox, route, type Toolbox } from '../../tools/toolbox.js'
import { at } from '../../workflows/graph.js'
import { isRelaying, type NodeOf } from '../../workflows/program.js'
import type { Bindings } from '../core/bindings.js'
import type { Calling } from '../core/inputs.js'
import type { GuardedCall, Ref } from '../core/stored.js'
import { mustBe } from '../steps/settings.js'
import { boundsOf, type Context } from './context.js'
import { lendCallersTools } from './relaying.js'
import { loadOwnVariables } from './variables.js'

const MOST_MISFITS_TOLD = 20

interface Guarded {
  /** The guard's index among the step's guards. */
  guard: number
  fixed: JsonObject
  /** The tool's whole schema, with the fixed arguments. */
  schema: JsonObject
}

export interface Lending {
  /** The tools as the model sees them. */
  tools: Toolbox
  /** The tools that have a guard, by the same names. */
  guarded?: Map<string, Guarded>
  /** The request of a step that relays. The tools are then its caller's, who runs them. */
  relayed?: Relayed
}

function hide(schema: JsonObject, names: string[]): JsonObject {
  if (names.length === 0) return schema
  // An argument may be declared behind a reference, or in a branch.
  const flat = portable(schema)
  const required = requiredOf(flat).filter((name) => !names.includes(name))
  return {
    ...without(flat, ['required']),
    properties: without(propertiesOf(flat), names),
    ...(required.length > 0 && { required }),
  }
}

/** The fixed arguments of an entry for a whole server go to those of its tools that can take them. */
function takenBy({ inputSchema }: Tool, fixed: JsonObject): JsonObject {
  if (inputSchema.additionalProperties !== false || inputSchema.patternProperties) return fixed
  const declared = propertiesOf(portable(inputSchema))
  return Object.fromEntries(Object.entries(fixed).filter(([name]) => Object.hasOwn(declared, name)))
}

async function renderFixed(
  guards: NodeOf<'guarded_call'>[],
  bindings: Bindings,
  context: Context,
): Promise<JsonObject[]> {
  if (guards.every(({ fixed }) => fixed === undefined)) return guards.map(() => ({}))
  const variables = await loadOwnVariables(bindings, context)
  const rendered = await context.run(renderJob, { template: guards.map(({ fixed = {} }) => fixed), variables })
  return (rendered as unknown[]).map((fixed) => {
    if (!isObject(fixed)) throw mustBe('an object', 'arguments', fixed)
    return fixed
  })
}

/** Only a step that relays or has guards has `bindings`. */
export async function lend(
  bindings: Bindings | undefined,
  context: Context<NodeOf<'prompt' | 'judge'>>,
): Promise<Lending> {
  const { node, mcpServers, program } = context
  if (bindings && isRelaying(node)) return lendCallersTools(await loadOwnVariables(bindings, context))
  const entries = node.type === 'prompt' ? node.tools : []
  const tools = await openToolbox(mcpServers, entries, boundsOf(context, node.timeoutMs))
  if (!bindings || !node.guards) return { tools }

  const guards = node.guards.map((index) => at(program.nodes, index) as NodeOf<'guarded_call'>)
  const allFixed = await renderFixed(guards, bindings, context)
  const guarded = new Map<string, Guarded>()
  function put(name: string, tool: Tool, guard: number, fixed: JsonObject): void {
    guarded.set(name, { guard, fixed, schema: tool.inputSchema })
    tools.set(name, { ...tool, inputSchema: hide(tool.inputSchema, Object.keys(fixed)) })
  }
  for (const [name, tool] of tools) {
    const fullName = nameOfCall({ server: tool.server, tool: tool.name })
    const isNamed = entries.includes(fullName)
    const guard = guards.findIndex((each) => each.tool === (isNamed ? fullName : tool.server))
    if (guard !== -1) put(name, tool, guard, isNamed ? at(allFixed, guard) : takenBy(tool, at(allFixed, guard)))
  }
  for (const [guard, { lent, child }] of guards.entries()) {
    if (!lent || child === undefined) continue
    const { inputSchema = { type: 'object' } } = at(program.flows, child)
    put(freeName(lent.name, tools), { server: '', ...lent, inputSchema }, guard, at(allFixed, guard))
  }
  return { tools, guarded }
}

/** A lent workflow's defaults are filled in, so that its guard sees all that it will get. */
export async function checkArguments(
  { server, schema, fixed, arguments: value }: Omit<GuardedCall, 'id' | 'tool'>,
  run: RunJob,
): Promise<{ value: JsonObject; problems: Problem[] }> {
  if (!server)
    return (await run(schemaCheckJob, { schema, value, fillDefaults: true })) as {
      value: JsonObject
      problems: Problem[]
    }
  const { problems } = await run(toolSchemaCheckJob, { schema, value })
  // Neither the model nor an approver could mend a fixed argument, so the tool is left to judge it.
  return { value, problems: problems.filter(({ path }) => !fixed.some((name) => name === fromPointer(path)[0])) }
}

async function routeOne(
  { tools, guarded }: Lending,
  toolCall: ToolCall,
  { stash, run }: Context,
): Promise<[call: Ref, guard: number | null]> {
  const [routed, guarding] = [route(tools, toolCall), guarded?.get(toolCall.name)]
  if (!guarding || 'refusal' in routed) return [stash.put(routed), null]
  const { guard, fixed, schema } = guarding
  const call: GuardedCall = {
    ...routed,
    arguments: { ...routed.arguments, ...fixed },
    fixed: Object.keys(fixed),
    schema,
  }
  // A guard's conditions count on the types that the schema states.
  const { value, problems } = await checkArguments(call, run)
  if (problems.length === 0)
    return [
      { fields: Object.entries({ ...call, arguments: value }).map(([name, field]) => [name, stash.put(field)]) },
      guard,
    ]
  const misfits = problems.slice(0, MOST_MISFITS_TOLD).map(describeProblem).join(' ')
  return [
    stash.put({ id: call.id, refusal: `The call was not made. Its arguments do not fit the tool. ${misfits}` }),
    null,
  ]
}

export async function routeCalls(
  lending: Lending,
  toolCalls: ToolCall[],
  context: Context,
): Promise<Pick<Calling, 'calls' | 'toolNames' | 'guards'>> {
  const routed = await Promise.all(toolCalls.map((call) => routeOne(lending, call, context)))
  const guards = routed.map(([, guard]) => guard)
  return {
    calls: routed.map(([call]) => call),
    toolNames: toolCalls.map(({ name }) => lending.tools.get(name)?.name ?? null),
    guards: guards.some((guard) => guard !== null) ? guards : undefined,
  }
}
