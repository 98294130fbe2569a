// Renders a step's templates into what its rules need next.
import { isoTime } from '../../kernel/clock.js'
import { describeProblem, type Problem } from '../../kernel/errors.js'
import { Fault } from '../../kernel/faults.js'
import { isObject, type JsonObject, toText } from '../../kernel/json.js'
import { nameLimit } from '../../kernel/limits.js'
import { LONGEST_DURATION_MS } from '../../kernel/shapes.js'
import { checkStorable } from '../../kernel/validation.js'
import { describeValue, quote } from '../../kernel/wording.js'
import { composeJob } from '../../prompts/compose.js'
import { generateJob } from '../../templates/jobs.js'
import { conditionJob, renderJob, schemaCheckJob } from '../../text/jobs.js'
import { at } from '../../workflows/graph.js'
import type { NodeOf } from '../../workflows/program.js'
import type { Outcome, Prepared } from '../core/inputs.js'
import type { Command } from '../core/pending.js'
import type { Ref } from '../core/refs.js'
import type { Context } from './context.js'
import { renderRequestJob } from './http-request.js'
import { loadOwnVariables, loadVariables } from './variables.js'

export function mustBe(what: string, setting: string, value: unknown): Fault {
  return new Fault('template_error', `\`${setting}\` must be ${what}, not ${describeValue(value)}.`)
}

function refuseMisfit(subject: string, problems: Problem[]): void {
  if (problems.length > 0)
    throw new Fault('validation_error', `${subject} ${problems.slice(0, 20).map(describeProblem).join(' ')}`)
}

/** A loop that wraps its last result in each round would otherwise nest without end. */
function store(value: unknown, { stash, limits }: Context): Ref {
  const [problem] = checkStorable(value, limits)
  if (problem) throw new Fault('limit_exceeded', `The value cannot be stored. ${problem.message}`)
  return stash.put(value)
}

function prepareItems(items: unknown, context: Context): Prepared {
  if (items === null) return { value: null, amount: 0 }
  if (!Array.isArray(items)) throw mustBe('a list', 'items', items)
  if (items.length > context.limits.loopItems) {
    throw new Fault(
      'limit_exceeded',
      `There are ${items.length} items, more than ${nameLimit(context.limits, 'loopItems')}.`,
    )
  }
  return { value: store(items, context), amount: items.length }
}

async function prepareChild(inputs: unknown, child: number, context: Context): Promise<Prepared> {
  if (!isObject(inputs)) throw mustBe('an object', 'inputs', inputs)
  const { id, inputSchema: schema } = at(context.program.flows, child)
  const checked = schema
    ? await context.run(schemaCheckJob, { schema, value: inputs, fillDefaults: true })
    : { value: inputs, problems: [] }
  refuseMisfit(`The inputs do not fit the workflow ${quote(id)}.`, checked.problems)
  return { value: store(checked.value, context) }
}

async function prepareResult(
  value: Ref,
  data: unknown,
  { responseSchema: schema }: NodeOf<'result'>,
  context: Context,
): Promise<Prepared> {
  if (!schema) return { value }
  const subject = `The final result does not fit the response schema ${quote(schema.id)}.`
  if (!isObject(data))
    throw new Fault('validation_error', `${subject} It must be an object, not ${describeValue(data)}.`)
  const { response, problems } = await context.run(generateJob, {
    schema,
    data,
    options: {},
    time: isoTime(context.clock.now()),
  })
  refuseMisfit(subject, problems)
  return { value, response: context.stash.put(response) }
}

async function prepareNode(
  { given = null, runtime }: Command<'prepare'>,
  variables: JsonObject,
  context: Context,
): Promise<Prepared> {
  const { node, run, stash, program, read } = context
  const render = (template: unknown): Promise<unknown> => run(renderJob, { template, variables })
  const { stepId } = at(at(program.flows, node.flow).places, node.position)
  switch (node.type) {
    case 'prompt':
      return { value: stash.put(await run(composeJob, { wording: node.wording, variables, runtime })) }
    case 'transform':
      return { value: store(await render(node.value), context) }
    case 'http': {
      const { path, query, body, idempotencyKey } = node
      return {
        value: stash.put(await run(renderRequestJob, { templates: { path, query, body, idempotencyKey }, variables })),
      }
    }
    case 'tool': {
      const input = await render(node.arguments ?? {})
      if (!isObject(input)) throw mustBe('an object', 'arguments', input)
      return { value: store(input, context) }
    }
    case 'approval':
      return { value: stash.put(toText(await render(node.message ?? `Approve the step "${stepId}"?`))) }
    case 'signal': {
      const name = toText(await render(node.name ?? stepId))
      if (!name || name.length > 256) throw mustBe('1 to 256 characters', 'name', name)
      return { value: null, name }
    }
    case 'wait': {
      const amount = await render(node.duration)
      if (typeof amount !== 'number' || amount < 0 || amount > LONGEST_DURATION_MS)
        throw mustBe('a number of milliseconds, from 0 to a hundred years', 'duration', amount)
      return { value: null, amount }
    }
    case 'for_each':
      return prepareItems(await render(node.items), context)
    case 'workflow':
      return prepareChild(await render(node.inputs ?? {}), node.child, context)
    case 'result': {
      const [data] = node.template === undefined ? await read([given]) : [await render(node.template)]
      return prepareResult(given ?? store(data, context), data, node, context)
    }
    default:
      throw new Error(`A ${node.type} step has nothing to prepare`)
  }
}

export async function prepare(command: Command<'prepare'>, context: Context): Promise<Outcome> {
  const load = context.node.type === 'prompt' ? loadOwnVariables : loadVariables
  const { value, amount, name, response } = await prepareNode(command, await load(command.bindings, context), context)
  return { kind: 'prepared', value, amount, name, response }
}

export async function test({ bindings, result }: Command<'test'>, context: Context): Promise<Outcome> {
  const { node, run, read } = context
  const variables = await loadOwnVariables(bindings, context, node.when?.ownInputs ?? [])
  const isUntil = result !== undefined && node.type === 'repeat'
  if (isUntil) [variables.result] = await read([result])
  return {
    kind: 'tested',
    holds: await run(conditionJob, { condition: isUntil ? node.until : (node.when?.condition ?? ''), variables }),
  }
}
