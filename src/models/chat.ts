// One turn of a conversation, with its tool loop, outside any execution. Nothing of it is stored.
import Type, { type Static } from 'typebox'
import { invalid, type Problem, refuseIfAny } from '../kernel/errors.js'
import { Fault } from '../kernel/faults.js'
import type { DirectCall } from '../kernel/operation.js'
import { Message, ModelId, Strict, Usage } from '../kernel/shapes.js'
import { quote } from '../kernel/wording.js'
import { DIRECT_TIMEOUT_MS } from '../tools/direct-retries.js'
import type { McpServers } from '../tools/mcp-servers.js'
import { AllowedTools, DEFAULT_TOOL_ROUNDS } from '../tools/schema.js'
import { answerCall, openToolbox, route, serverOf, type Toolbox, UnlistedTool } from '../tools/toolbox.js'
import { checkAttachmentsJob, withAttachments, withTextsInline } from './attachments.js'
import { countFiles } from './counting.js'
import { CALLER, whyUnusable } from './directory.js'
import { MODEL_OPTIONS, type ModelOptions, optionsIn } from './options.js'
import { completeWithRetries, type DirectCalling } from './retrying.js'
import { trimJob } from './trim.js'
import { addUsage, NO_USAGE } from './usage.js'

export const ChatRequest = Strict({
  messages: Type.Array(Message, { minItems: 1 }),
  model: Type.Optional(ModelId),
  tools: Type.Optional(AllowedTools),
  ...MODEL_OPTIONS,
  stream: Type.Optional(
    Type.Boolean({ description: 'Answer with an event stream: `delta`s of text, then `done` or `error`.' }),
  ),
})
export type ChatRequest = Static<typeof ChatRequest>

export const ChatTurn = Strict({
  content: Type.String(),
  messages: Type.Array(Message, { description: 'The new ones, to send back next time.' }),
  usage: Usage,
})
export type ChatTurn = Static<typeof ChatTurn>

/** A request that can be put to its model. */
export interface AcceptedChat extends ModelOptions {
  messages: Message[]
  model: string
  tools: Toolbox
}

interface Dependencies extends DirectCalling {
  servers: McpServers
}

/** Providers refuse a tool call without its result, and a result without its call. */
function* unpairedCalls(messages: Message[]): Generator<Problem> {
  let open = new Set<string>()
  const unanswered = (): Problem[] =>
    [...open].map((id) => ({ path: '/messages', message: `The tool call ${quote(id)} has no result.` }))
  for (const [index, { role, toolCalls = [], toolCallId = '' }] of messages.entries()) {
    if (role !== 'tool') {
      yield* unanswered()
      open = new Set(toolCalls.map(({ id }) => id))
    } else if (!open.delete(toolCallId)) {
      yield {
        path: `/messages/${index}/toolCallId`,
        message: 'Must be the id of a call of the assistant message before.',
      }
    }
  }
  yield* unanswered()
}

export class Chat {
  readonly #deps: Dependencies

  constructor(dependencies: Dependencies) {
    this.#deps = dependencies
  }

  /** Refuses what cannot work, before any stream has begun. */
  async accept(request: ChatRequest, { signal, traceparent }: DirectCall): Promise<AcceptedChat> {
    const { models, servers } = this.#deps
    const { model = models.directory.defaultModel, tools = [] } = request
    const checked = request.messages.map((each, index) => this.#withCheckedFiles(each, index))
    const messages = withTextsInline(await Promise.all(checked))
    const message =
      model === CALLER
        ? 'This needs a model. Name one, or configure a `defaultModel`.'
        : whyUnusable(model, models.directory.providers)
    const unknownServers = tools.flatMap((entry, index) => {
      const unknown = servers.whyUnknown(serverOf(entry))
      return unknown ? { path: `/tools/${index}`, message: unknown } : []
    })
    refuseIfAny([...(message ? [{ path: '/model', message }] : []), ...unknownServers, ...unpairedCalls(messages)])
    try {
      return {
        ...optionsIn(request),
        messages,
        model,
        tools: await openToolbox(servers, tools, { signal, traceparent, timeoutMs: DIRECT_TIMEOUT_MS }),
      }
    } catch (error) {
      throw error instanceof UnlistedTool ? invalid([{ path: `/tools/${error.index}`, message: error.message }]) : error
    }
  }

  async #withCheckedFiles({ attachments = [], ...message }: Message, index: number): Promise<Message> {
    const path = `/messages/${index}/attachments`
    if (attachments.length === 0) return message
    if (message.role !== 'user' && message.role !== 'tool')
      throw invalid([{ path, message: "Only a user's or a tool's message can have attachments." }])
    const checked = await this.#deps.run(checkAttachmentsJob, attachments).catch((error: unknown) => {
      throw error instanceof Fault ? invalid([{ path, message: error.message }]) : error
    })
    return withAttachments(message, checked)
  }

  async #fit(messages: Message[], { model, tools, maxTokens }: AcceptedChat): Promise<Message[]> {
    const { models, run } = this.#deps
    const contextWindow = models.windowOf(model)
    if (contextWindow === Infinity) return messages
    const fixedText = [...tools].map((tool) => JSON.stringify(tool)).join()
    const fileTokens = await Promise.all(messages.map((message) => countFiles(message, run)))
    return run(trimJob, { messages, fileTokens, contextWindow, fixedText, maxTokens })
  }

  async turn(
    request: AcceptedChat,
    { signal, traceparent }: DirectCall,
    onText?: (text: string) => void,
  ): Promise<ChatTurn> {
    const { servers } = this.#deps
    const { tools } = request
    const bounds = { signal, traceparent, timeoutMs: DIRECT_TIMEOUT_MS }
    const added: Message[] = []
    let usage = NO_USAGE
    for (let rounds = 0; ; rounds++) {
      const messages = await this.#fit([...request.messages, ...added], request)
      const completion = await completeWithRetries(this.#deps, { ...request, messages, onText, ...bounds })
      const { text: content, toolCalls, origin } = completion
      const answer: Message = { role: 'assistant', content, toolCalls, origin }
      added.push(answer)
      usage = addUsage(usage, completion.usage)
      if (!toolCalls) return { content, messages: added, usage }
      if (rounds >= DEFAULT_TOOL_ROUNDS)
        throw new Fault('limit_exceeded', `The model was still calling tools after ${rounds} rounds.`, {
          tooSlow: true,
        })
      added.push(...(await Promise.all(toolCalls.map((call) => answerCall(servers, route(tools, call), bounds)))))
    }
  }
}
