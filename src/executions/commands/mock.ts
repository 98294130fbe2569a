// Answers for a call, a model or a person, with what the suite's case says.
import { readReply } from '../../gates/outside-check.js'
import type { CheckRequest } from '../../gates/requirements/requirement-type.js'
import { Fault } from '../../kernel/faults.js'
import { isObject, type JsonObject, toText } from '../../kernel/json.js'
import { quote, quoteAll } from '../../kernel/wording.js'
import { mockOf } from '../../suites/cases.js'
import type { Mock } from '../../suites/schema.js'
import { schemaCheckJob } from '../../text/jobs.js'
import { nameOfCall } from '../../tools/toolbox.js'
import { trialAt } from '../core/cases.js'
import type { Outcome } from '../core/inputs.js'
import type { Command } from '../core/pending.js'
import type { Dispatchable } from '../core/stored.js'
import { refuseMisfit } from '../steps/settings.js'
import { readAnswer, readCalls } from './ask.js'
import type { Context } from './context.js'
import { lend } from './lending.js'

const ANSWERED_BY = 'mock'

async function asRuling(given: unknown, { key = '', task }: Command<'mock'>, context: Context): Promise<Outcome> {
  const { node, run, stash } = context
  const { decision, comment = null, data, result, by = ANSWERED_BY } = isObject(given) ? given : ({} as JsonObject)
  if (decision === 'expired' && task?.kind === 'approval') return { kind: 'ruled' }
  if (decision !== 'approve' && decision !== 'reject')
    throw new Fault(
      'template_error',
      `The mock ${quote(key)} needs a result with the \`decision\` "approve" or "reject".`,
    )
  const answer = { by: toText(by), decision, comment: comment === null ? undefined : toText(comment) } as const
  if (node.type !== 'approval')
    return { kind: 'ruled', answer: { ...answer, result: result === undefined ? undefined : stash.put(result) } }
  const { schema } = node
  const checked =
    schema && decision === 'approve'
      ? await run(schemaCheckJob, { schema, value: data ?? {}, fillDefaults: true })
      : { value: data ?? null, problems: [] }
  refuseMisfit(`The \`data\` of the mock ${quote(key)} does not fit the approval's schema.`, checked.problems)
  return { kind: 'ruled', answer: { ...answer, result: stash.put({ decision, comment, data: checked.value, by }) } }
}

/** The call goes the way of a model's own, through the step's guards. */
async function asToolCall(
  { tool, arguments: given = {} }: NonNullable<Mock['toolCalls']>[number],
  { key = '', round, bindings }: Command<'mock'>,
  context: Context,
): Promise<Outcome> {
  const { node } = context
  if (node.type !== 'prompt')
    throw new Fault('template_error', `The mock ${quote(key)} has \`toolCalls\`, which are for a prompt step.`)
  const lending = await lend(bindings, { ...context, node })
  const names = new Map([...lending.tools].map(([name, each]) => [nameOfCall({ ...each, tool: each.name }), name]))
  const name = names.get(tool)
  if (name === undefined) {
    const known = names.size > 0 ? `It has ${quoteAll([...names.keys()])}.` : 'It has none.'
    throw new Fault(
      'template_error',
      `The mock ${quote(key)} calls ${quote(tool)}, which is no tool of the step. ${known}`,
    )
  }
  const toolCalls = [{ id: `mock-${round}`, name, arguments: given }]
  return readCalls({ text: '', toolCalls, elapsedMs: 0 }, lending, { ...context, node })
}

export async function mock(command: Command<'mock'>, context: Context): Promise<Outcome> {
  const { node, program, read, stash } = context
  const { key, serial, item, task, round } = command
  const { suite, given } = trialAt(program, item)
  const found: Mock = (key !== undefined && mockOf(suite, given, key)) || { result: null }
  const toolCall = round === undefined ? undefined : found.toolCalls?.[round]
  if (toolCall) return asToolCall(toolCall, command, context)
  const { results = [found.result], response } = found
  const position = Math.min(serial, results.length - 1)
  const [result, error] = [results[position], found.errors?.[position] ?? found.error]
  const failure = `The mock ${quote(key ?? '')} failed as ${error}.`
  if (command.call && !task) {
    const [call] = (await read([command.call])) as [Dispatchable]
    const refusal = 'refusal' in call ? call.refusal : error && failure
    const reply = {
      role: 'tool',
      toolCallId: call.id,
      content: refusal ?? toText(result),
      isError: refusal ? true : undefined,
    }
    return { kind: 'answered', result: stash.put(reply) }
  }
  if (error) throw new Fault(error, failure)
  if (task) return asRuling(result, command, context)
  if (node.type === 'prompt') return readAnswer(toText(result), { ...context, node })
  const replied = { status: 200, headers: {}, ...response }
  if (command.request) {
    const [request] = (await read([command.request])) as [CheckRequest]
    const reply = { who: `The mock ${quote(key ?? '')}`, result, response: 'service' in request.call ? replied : null }
    return { kind: 'answered', result: stash.put(await readReply(request, reply, context.run)) }
  }
  return {
    kind: 'answered',
    result: stash.put(result),
    response: node.type === 'http' ? stash.put(replied) : undefined,
  }
}
