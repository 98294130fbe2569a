// Checks the arguments with which an approver wants a model's tool call made.
import type { GateService } from '../gates/service.js'
import { refuseIfAny, under } from '../kernel/errors.js'
import type { RunJob } from '../kernel/job.js'
import { canonicalJson, type JsonObject, own, toPointer } from '../kernel/json.js'
import type { DirectCall } from '../kernel/operation.js'
import { without } from '../text/portable-schema.js'
import type { Service } from '../tools/schema.js'
import type { Node } from '../workflows/program.js'
import { checkOne, toVerdict } from './commands/check.js'
import { checkArguments } from './commands/lending.js'
import { loadOwnVariables } from './commands/variables.js'
import { type Bindings, bindingsOf } from './core/bindings.js'
import { gateFailure } from './core/gating.js'
import { withField } from './core/guarded-calls.js'
import { objectionsAmong } from './core/guarding.js'
import type { TaskAnswer } from './core/inputs.js'
import { nodeOf, openTask, type Run, type State } from './core/state.js'
import type { GuardedCall } from './core/stored.js'
import type { TaskRecord } from './reading/tasks.js'
import type { TaskReader } from './task-reader.js'
import type { Stash, Values } from './values.js'

interface Checking {
  reader: TaskReader
  gates: GateService
  values: Values
  run: RunJob
  services: Record<string, Service>
  stash: Stash
  call: DirectCall
}

const isSame = (a: unknown, b: unknown): boolean => canonicalJson(a) === canonicalJson(b)

/** The call's guard, and what its templates would read if the model had given these arguments. */
function guardOf(state: State, taskId: string, value: JsonObject): { node: Node; bindings: Bindings } | undefined {
  const { run } = openTask(state, taskId) ?? {}
  const see = (each: Run): Run =>
    each === run ? { ...each, prepared: withField(each.prepared, 'arguments', { value }) } : each
  return run && { node: nodeOf(state, run), bindings: bindingsOf(state, run, { see }) }
}

/** A fixed argument may be left out, or given as it is. */
function withFixed(given: JsonObject, { fixed, arguments: proposed }: GuardedCall): JsonObject {
  const changed = fixed.filter((name) => Object.hasOwn(given, name) && !isSame(given[name], own(proposed, name)))
  const message = 'The workflow fixes this argument, so it cannot be changed.'
  refuseIfAny(changed.map((name) => ({ path: toPointer(['arguments', name]), message })))
  return { ...given, ...Object.fromEntries(fixed.map((name) => [name, own(proposed, name)])) }
}

/** Leaves out the fixed arguments, which the model never sees. */
function noteOf(changed: JsonObject, { fixed }: GuardedCall): string {
  return `An approver changed the arguments of this call to ${JSON.stringify(without(changed, fixed))}.`
}

/** Nothing if `given` are the call's own. Refuses arguments that do not fit the tool, or that a gate turns down. */
export async function checkChange(
  { task: { taskId, executionId }, call: ref = null }: TaskRecord,
  given: JsonObject,
  { reader, gates, values, run, services, stash, call }: Checking,
): Promise<TaskAnswer['change']> {
  const read = values.readerFor(executionId)
  const [proposed] = (await read([ref])) as [GuardedCall]
  const { value, problems } = await checkArguments({ ...proposed, arguments: withFixed(given, proposed) }, run)
  refuseIfAny(under('/arguments', problems))
  if (isSame(value, proposed.arguments)) return undefined

  const { node, bindings } = await reader.whileOpen(taskId, (state) => guardOf(state, taskId, value))
  const context = { node, run, services, read, stash }
  const variables = await loadOwnVariables(bindings, context)
  const evaluations = await Promise.all(
    node.gates.map(async (use) => gates.conclude(use.gate, await checkOne(use, variables, context), call)),
  )
  const verdicts = evaluations.map((evaluation) => toVerdict(evaluation, stash))
  const objections = objectionsAmong(verdicts, node.gates)
  refuseIfAny(objections.map((verdict) => ({ path: '/arguments', message: gateFailure([verdict]).message })))
  return { arguments: stash.put(value), verdicts, note: stash.put(noteOf(value, proposed)) }
}
