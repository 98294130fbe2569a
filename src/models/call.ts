// One streamed call to one model.
import type { LanguageModelV3FinishReason } from '@ai-sdk/provider'
import { Fault } from '../kernel/faults.js'
import { type Limits, nameLimit } from '../kernel/limits.js'
import type { ToolCall } from '../kernel/shapes.js'
import { quote } from '../kernel/wording.js'
import { parseJson } from '../text/plain.js'
import { Deadline, type Fetch, rootCauseOf } from '../tools/outbound.js'
import { faultOfRefusal, faultOfStreamedError } from './classify.js'
import { splitModelId } from './directory.js'
import { type Question, toOptions } from './options.js'
import type { Wire } from './providers.js'
import { ReplyWatcher } from './reply-watcher.js'
import type { Provider } from './schema.js'

export interface ModelRequest extends Question {
  /** As `provider/model`. */
  model: string
  /** Counted from when the call leaves the provider's queue. */
  timeoutMs: number
  signal: AbortSignal
  onText?: (text: string) => void
}

export interface Completion {
  /** With a `fault`, whatever arrived before it. */
  text: string
  toolCalls?: ToolCall[]
  /** Absent when the provider did not say. */
  tokens?: { input: number; output: number }
  /** The provider may charge for this call, whether or not it failed. */
  isBillable: boolean
  elapsedMs: number
  fault?: Fault
}

export interface Channel {
  type: Provider['type']
  wire: Wire
  fetch: Fetch
  limits: Limits
}

function faultOfFinish(
  { unified, raw }: LanguageModelV3FinishReason,
  who: string,
  watcher: ReplyWatcher,
): Fault | undefined {
  if (unified === 'length') return new Fault('truncated', `${who} was cut off at its limit of output tokens.`)
  const blockReason = /"blockReason":\s*"(\w+)"/.exec(watcher.tail)?.[1]
  if (unified === 'content-filter' || raw === 'content_filter' || blockReason)
    return new Fault('refused', `${who} refused to answer.`, { raw: blockReason ?? raw })
  if (!raw)
    throw new Error(
      watcher.tail.startsWith('data:') || !watcher.tail ? 'The stream ended without a finish reason.' : watcher.tail,
    )
  // Servers that imitate OpenAI have their own words for a natural end.
  if (unified === 'stop' || unified === 'tool-calls' || /^(?:eos|eos_token|end_turn|stop_sequence)$/.test(raw))
    return undefined
  return new Fault('unavailable', `${who} stopped before the end of its answer.`, { raw })
}

export async function callModel(request: ModelRequest, { type, wire, fetch, limits }: Channel): Promise<Completion> {
  const who = `The model ${quote(request.model)}`
  const startedAt = performance.now()
  const deadline = new Deadline(request.signal, request.timeoutMs)
  const watcher = new ReplyWatcher(fetch, limits)
  const completion: Pick<Completion, 'text' | 'toolCalls' | 'tokens' | 'fault'> = { text: '' }

  function explain(error: unknown): Fault {
    if (error instanceof Fault) return error
    if (watcher.refusal) return faultOfRefusal(type, who, watcher.refusal)
    if (deadline.hasPassed) return new Fault('timeout', `${who} did not finish within ${request.timeoutMs} ms.`)
    const streamedError = watcher.streamedError()
    if (streamedError) return faultOfStreamedError(type, who, streamedError)
    const what = watcher.hasBegun ? 'broke off, or sent something other than an answer' : 'could not be reached'
    return watcher.tooLarge ?? new Fault('network', `${who} ${what}.`, { raw: rootCauseOf(error) })
  }

  try {
    const model = wire.model(splitModelId(request.model).name, watcher.fetch)
    const { stream } = await model.doStream({ ...toOptions(request, wire), abortSignal: deadline.signal })
    let finishReason: LanguageModelV3FinishReason = { unified: 'other', raw: undefined }
    for await (const part of stream) {
      if (part.type === 'error') throw part.error
      if (part.type === 'text-delta' && part.delta) {
        completion.text += part.delta
        if (completion.text.length > limits.resultBytes) {
          throw new Fault('limit_exceeded', `${who} sent more than ${nameLimit(limits, 'resultBytes')}.`)
        }
        request.onText?.(part.delta)
      } else if (part.type === 'tool-call') {
        // Arguments that are no JSON stay text, and the model is told so.
        const input = parseJson(part.input || '{}')?.value ?? part.input
        ;(completion.toolCalls ??= []).push({
          id: part.toolCallId,
          name: part.toolName,
          arguments: input,
          providerData: part.providerMetadata,
        })
      } else if (part.type === 'finish') {
        const [input = 0, output = 0] = [part.usage.inputTokens.total, part.usage.outputTokens.total]
        if (input > 0 && output >= 0) completion.tokens = { input: Math.round(input), output: Math.round(output) }
        finishReason = part.finishReason
      }
    }
    completion.fault = faultOfFinish(finishReason, who, watcher)
  } catch (error) {
    completion.fault = explain(error)
  } finally {
    deadline.end()
  }
  return { ...completion, isBillable: watcher.hasBegun, elapsedMs: Math.round(performance.now() - startedAt) }
}
