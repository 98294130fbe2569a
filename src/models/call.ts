// One streamed call to one model.
import { Fault } from '../kernel/faults.js'
import { type Limits, nameLimit } from '../kernel/limits.js'
import type { Message, ToolCall } from '../kernel/shapes.js'
import { quote } from '../kernel/wording.js'
import type { Bounds } from '../tools/caller.js'
import { Deadline, isUnreachable, type SendRequest, rootCauseOf } from '../tools/outbound.js'
import { faultOfRefusal, faultOfStreamedError } from './classify.js'
import { splitModelId } from './directory.js'
import { ReplyWatcher } from './reply-watcher.js'
import type { Provider } from './schema.js'
import type { Ending, Question, Wire } from './wire.js'

export interface ModelRequest extends Question, Bounds {
  /** As `provider/model`. */
  model: string
  onText?: (text: string) => void
}

export interface Completion {
  /** With a `fault`, whatever arrived before it. */
  text: string
  /** What the model thought first. It is no part of the answer. */
  reasoning?: string
  toolCalls?: ToolCall[]
  /** Belongs on the assistant's message, if that is sent to a model again. */
  origin?: Message['origin']
  /** Absent when the provider did not say. */
  tokens?: { input: number; output: number; cached?: number }
  /** The provider may charge for this call, whether or not it failed. */
  isBillable: boolean
  elapsedMs: number
  fault?: Fault
}

interface Channel {
  type: Provider['type']
  wire: Wire
  send: SendRequest
  limits: Limits
}

/** Mistral says 422 where the others say 400. */
const MALFORMED_STATUSES = [400, 422]

function faultOfEnding(ending: Ending, text: string, who: string, { tail }: ReplyWatcher): Fault | undefined {
  const { reason, word: raw, refusal } = ending
  if (reason === 'finished' && raw) return undefined
  if (reason === 'truncated') return new Fault('truncated', `${who} was cut off at its limit of output tokens.`)
  const blockReason = /"blockReason":\s*"(\w+)"/.exec(tail)?.[1]
  if (reason === 'refused' || raw === 'content_filter' || blockReason)
    return new Fault('refused', `${who} refused to answer.`, {
      raw: refusal || [blockReason ?? raw, text.trim()].filter(Boolean).join(': '),
    })
  if (!raw) throw new Error(tail.startsWith('data:') || !tail ? 'The stream ended without a finish reason.' : tail)
  return new Fault('unavailable', `${who} stopped before the end of its answer.`, { raw })
}

export async function callModel(request: ModelRequest, { type, wire, send, limits }: Channel): Promise<Completion> {
  const who = `The model ${quote(request.model)}`
  const startedAt = performance.now()
  const deadline = new Deadline(request.signal, request.timeoutMs)
  const newWatcher = (): ReplyWatcher => new ReplyWatcher(send, limits, request.traceparent)
  let watcher = newWatcher()
  const completion: Pick<Completion, 'text' | 'reasoning' | 'toolCalls' | 'origin' | 'tokens' | 'fault'> = { text: '' }

  function explain(error: unknown): Fault {
    if (error instanceof Fault) return error
    if (watcher.refusal) return faultOfRefusal(type, who, watcher.refusal)
    if (deadline.hasPassed) return new Fault('timeout', `${who} did not finish within ${request.timeoutMs} ms.`)
    if (!watcher.wasSent && !request.signal.aborted)
      return new Fault('bad_request', `${who} cannot be sent this request.`, { raw: rootCauseOf(error) })
    const streamedError = watcher.streamedError()
    if (streamedError) return faultOfStreamedError(type, who, streamedError)
    const what = watcher.hasBegun ? 'broke off, or sent something other than an answer' : 'could not be reached'
    return (
      watcher.tooLarge ??
      new Fault('network', `${who} ${what}.`, {
        raw: rootCauseOf(error),
        isUnreachable: !watcher.hasBegun && isUnreachable(error),
      })
    )
  }

  function onText(text: string): void {
    completion.text += text
    if (completion.text.length > limits.resultBytes)
      throw new Fault('limit_exceeded', `${who} sent more than ${nameLimit(limits, 'resultBytes')}.`)
    if (text) request.onText?.(text)
  }

  /** Servers word their refusal of a schema in too many ways to match, so any complaint about the request may be one. */
  function mayBeAboutSchema(error: unknown): boolean {
    const { status = 400 } = watcher.refusal ?? {}
    return !completion.text && MALFORMED_STATUSES.includes(status) && explain(error).kind === 'bad_request'
  }

  async function ask(question: Question): Promise<Ending> {
    let wasNative = false
    const exchange = { watcher, signal: deadline.signal, onText, onNativeSchema: () => void (wasNative = true) }
    try {
      return await wire(splitModelId(request.model).name, question, exchange)
    } catch (error) {
      if (!wasNative || question.isInWordsOnly || !mayBeAboutSchema(error)) throw error
      watcher.close()
      watcher = newWatcher()
      return ask({ ...question, isInWordsOnly: true })
    }
  }

  try {
    const ending = await ask(request)
    const { toolCalls, inputTokens: input = 0, outputTokens: output = 0 } = ending
    if (toolCalls.length > 0) completion.toolCalls = toolCalls
    if (toolCalls.length > 0 || ending.replay) completion.origin = { model: request.model, reasoning: ending.replay }
    completion.reasoning = ending.reasoning
    if (input > 0 && output >= 0)
      completion.tokens = { input: Math.round(input), output: Math.round(output), cached: ending.cachedTokens }
    completion.fault = faultOfEnding(ending, completion.text, who, watcher)
  } catch (error) {
    completion.fault = explain(error)
  }
  // Aborting takes time, and is needless once the reply has been read.
  if (watcher.isReadToEnd) deadline.release()
  else deadline.end()
  return { isBillable: watcher.hasBegun, elapsedMs: Math.round(performance.now() - startedAt), ...completion }
}
