import { readVerdictJob } from '../../gates/jobs.js'
import { Fault } from '../../kernel/faults.js'
import type { Message, Usage } from '../../kernel/shapes.js'
import type { Completion } from '../../models/call.js'
import { countQuestion } from '../../models/counting.js'
import { optionsIn } from '../../models/options.js'
import { priceTokens } from '../../models/usage.js'
import type { Found } from '../../text/find-json.js'
import { countTokensJob, findJsonJob } from '../../text/jobs.js'
import type { Toolbox } from '../../tools/toolbox.js'
import type { Tool } from '../../tools/schema.js'
import { isRelaying, type NodeOf } from '../../workflows/program.js'
import { countFitting } from '../conversations/fitting.js'
import type { Outcome } from '../core/inputs.js'
import type { Command } from '../core/pending.js'
import type { Ref } from '../core/stored.js'
import { boundsOf, type Context, type Performed, toFailed } from './context.js'
import { messagesOf } from './conversation.js'
import { lend, type Lending, routeCalls } from './lending.js'
import { asRelayedResult } from './relaying.js'

type AskContext = Context<NodeOf<'prompt' | 'judge'>>

function countInput(messages: Message[], tools: Toolbox, { node, run }: AskContext): Promise<number> {
  return countQuestion({ messages, tools, jsonSchema: node.jsonSchema }, run)
}

export async function measure({ conversation, bindings }: Command<'measure'>, context: AskContext): Promise<Outcome> {
  const messages = await messagesOf(conversation, context.node.jsonSchema, context.read)
  const { tools } = await lend(bindings, context)
  return { kind: 'measured', inputTokens: await countInput(messages, tools, context) }
}

/** Where the provider did not say what a call used, it is counted: always for an answer, and under a budget for any call that may be billed. */
async function usageOf(
  { model, reserved }: Command<'ask'>,
  { messages, tools }: { messages: Message[]; tools: Toolbox },
  completion: Completion,
  context: AskContext,
): Promise<Usage | undefined> {
  const { text, reasoning = '', fault, isBillable } = completion
  const isWorthCounting = !fault || (reserved !== undefined && (isBillable || fault.kind === 'timeout'))
  if (!completion.tokens && !isWorthCounting) return undefined
  const tokens = completion.tokens ?? {
    input: reserved?.inputTokens ?? (await countInput(messages, tools, context)),
    output: Math.min(await context.run(countTokensJob, [text, reasoning]), reserved?.outputTokens ?? Infinity),
  }
  return priceTokens(context.program.prices[model], tokens)
}

async function findValue(messages: Ref, answer: string, { node, run, read }: AskContext): Promise<Found> {
  if (node.type === 'prompt')
    return node.jsonSchema ? run(findJsonJob, { answer, schema: node.jsonSchema }) : { value: answer.trim() }
  const [question] = (await read([messages])) as [Message[]]
  const reading = await run(readVerdictJob, { answer, messages: question })
  return 'verdict' in reading ? { value: reading.verdict } : reading
}

/** Reads the text of a model or of its mock. Only a judge needs the `messages` that it answers. */
export async function readAnswer(text: string, context: AskContext, messages: Ref = null): Promise<Outcome> {
  const { node, stash } = context
  const found = await findValue(messages, text, context)
  if ('value' in found) {
    const result = isRelaying(node) && node.jsonSchema ? asRelayedResult(found.value) : found.value
    return { kind: 'answered', result: stash.put(result), answer: node.jsonSchema && stash.put(text) }
  }
  const lead = node.type === 'judge' ? 'It gave no verdict.' : 'The answer does not fit `responseSchema`.'
  const failure = { kind: 'validation_error' as const, message: `${lead} ${found.complaints.join(' ')}` }
  return { kind: 'failed', failure, answer: stash.put(text), hints: found.complaints }
}

const calleeOf = (tool: Tool | undefined): string | null => (tool ? `${tool.server}/${tool.name}` : null)

/** Reads the tool calls of a model or of its mock. */
export async function readCalls(
  { text, toolCalls = [], origin, elapsedMs }: Pick<Completion, 'text' | 'toolCalls' | 'origin' | 'elapsedMs'>,
  lending: Lending,
  context: AskContext,
): Promise<Outcome> {
  const routed = await routeCalls(lending, toolCalls, context)
  const message = context.stash.put({ role: 'assistant', content: text, toolCalls, origin })
  const callees = context.program.suite && toolCalls.map(({ name }) => calleeOf(lending.tools.get(name)))
  return { kind: 'calling', message, ...routed, callees, elapsedMs }
}

async function outcomeOf(
  command: Command<'ask'>,
  { text, toolCalls, origin, fault, elapsedMs }: Completion,
  lending: Lending,
  context: AskContext,
): Promise<Outcome> {
  const { stash } = context
  try {
    if (fault) throw fault
    if (toolCalls && lending.tools.size === 0)
      throw new Fault('tool_error', 'The model called a tool, though it was given none.')
    if (toolCalls && lending.relayed)
      return { kind: 'answered', result: stash.put({ role: 'assistant', content: text, toolCalls }) }
    if (toolCalls) return await readCalls({ text, toolCalls, origin, elapsedMs }, lending, context)
    return await readAnswer(text, context, command.conversation.messages)
  } catch (error) {
    if (!(error instanceof Fault)) throw error
    return {
      ...toFailed(error, command.runtime),
      elapsedMs,
      answer: text && error.kind !== 'limit_exceeded' ? stash.put(text) : undefined,
    }
  }
}

/** Rounds of tools and repairs have taken room since the step was prepared, and this model may have less than another. */
async function messagesFor(
  { conversation, model }: Command<'ask'>,
  tools: Toolbox,
  context: AskContext,
): Promise<Message[]> {
  const { node, read, models, run } = context
  const { jsonSchema, maxTokens } = node
  const { earlier = [] } = conversation
  const window = models.windowOf(model)
  if (earlier.length === 0 || window === Infinity) return messagesOf(conversation, jsonSchema, read)
  const messages = await messagesOf({ ...conversation, earlier: [] }, jsonSchema, read)
  const turns = (await read(earlier)) as Message[][]
  const count = await countFitting(turns, { messages, tools, jsonSchema, maxTokens }, window, run)
  return messagesOf({ ...conversation, earlier: earlier.slice(earlier.length - count) }, jsonSchema, read)
}

export async function ask(command: Command<'ask'>, context: AskContext): Promise<Performed> {
  const { node, models } = context
  const { model, timeoutMs, reserved } = command
  const { jsonSchema } = node
  const onText = node.type === 'prompt' ? context.onText : undefined
  const maxTokens = reserved?.outputTokens ?? node.maxTokens
  const lending = await lend(command.bindings, context)
  const { tools } = lending
  const messages = await messagesFor(command, tools, context)
  const completion = await models.complete({
    tools,
    ...optionsIn(node),
    relayed: lending.relayed,
    model,
    messages,
    maxTokens,
    jsonSchema,
    ...boundsOf(context, timeoutMs),
    onText,
  })
  const usage = await usageOf(command, { messages, tools }, completion, context)
  const outcome = await outcomeOf(command, completion, lending, context)
  if (completion.reasoning !== undefined) outcome.reasoning = context.stash.put(completion.reasoning)
  return { usage, outcome }
}
