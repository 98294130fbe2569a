import { EventSourceParserStream } from 'eventsource-parser/stream'
import type { StreamingEnvelope } from './envelopes.js'
import { ConnectionError } from './errors.js'
import {
  type CallOptions,
  type ClientOptions,
  DEFAULT_RETRY_DELAY_MS,
  isTransient,
  pause,
  type Route,
  send,
} from './requests.js'

const LONGEST_PAUSE_MS = 5000

type Body = NonNullable<Response['body']>

async function bodyOf({ headers, body }: Response): Promise<Body> {
  if (body && headers.get('content-type')?.startsWith('text/event-stream')) return body
  await body?.cancel()
  throw new SyntaxError('No event stream')
}

/** Reads the messages with a reader, since Safari cannot iterate over a stream. */
async function* messagesOf(body: Body): AsyncGenerator<{ id?: string; data: string }> {
  const reader = body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream()).getReader()
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value
  } finally {
    await reader.cancel().catch(() => {})
  }
}

/**
 * The data of each message, up to the final one. A GET that breaks is taken up after the last message that had an id.
 * `isOver` is asked when a stream has closed with nothing in it, as one does that was resumed after its final message.
 */
export async function* follow<Data>(
  settings: ClientOptions,
  route: Route,
  input: object,
  options: CallOptions,
  isOver?: () => Promise<boolean>,
): AsyncGenerator<Data, void> {
  const { baseUrl, retryDelayMs = DEFAULT_RETRY_DELAY_MS, reconnectMs = 60_000 } = settings
  const headers: Record<string, string> = { ...options.headers, accept: 'text/event-stream' }
  let giveUpAt = 0
  let wasOver = false
  let silentTries = 0
  for (;;) {
    let isConnected = false
    let isSilent = true
    let failure: unknown = new ConnectionError(baseUrl, new Error('The stream was cut off'))
    try {
      const body = await send(settings, route, input, { ...options, headers }, bodyOf)
      isConnected = true
      for await (const { id, data } of messagesOf(body)) {
        const envelope = JSON.parse(data) as StreamingEnvelope<Data>
        if (id) headers['last-event-id'] = id
        isSilent = false
        yield envelope.data
        if (envelope.stream.is_final) return
      }
      // It may have ended just after this stream closed, so one more try fetches what is left.
      if (isSilent && wasOver) return
      wasOver = isSilent && ((await isOver?.()) ?? false)
    } catch (error) {
      options.signal?.throwIfAborted()
      failure = error instanceof TypeError && isConnected ? new ConnectionError(baseUrl, error) : error
    }
    if (isConnected) giveUpAt = Date.now() + reconnectMs
    if (route.method !== 'GET' || !isTransient(failure) || Date.now() >= giveUpAt) throw failure
    silentTries = isSilent ? silentTries + 1 : 0
    await pause(Math.min(retryDelayMs * 2 ** silentTries, LONGEST_PAUSE_MS), options.signal)
  }
}
