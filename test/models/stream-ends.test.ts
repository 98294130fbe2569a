// Where a provider's stream ends: at its last event, or at a line that is too long.
import { once } from 'node:events'
import { createServer, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import t, { type Test } from 'tap'
import type { Execution } from '#src/executions/schema.js'
import { FORMATS } from '../support/formats.js'
import { startService } from '../support/service.js'
import { endOf, resultsOf, stepOf } from '../support/steps.js'

const RESULT_BYTES = 1_000_000
const event = (data: object): string => `data: ${JSON.stringify(data)}\n\n`
const chat = (content: string): string => event({ choices: [{ delta: { content }, finish_reason: 'stop' }] })

const ANSWERS: Record<string, (text: string) => string> = {
  'openai-compatible': (text) => `${chat(text)}data: [DONE]\n\n`,
  openai: (text) => `${chat(text)}data: [DONE]\n`,
  anthropic: (text) =>
    [
      { type: 'message_start', message: { id: 'm', usage: { input_tokens: 1 } } },
      { type: 'content_block_start', index: 0, content_block: { type: 'text', text: '' } },
      { type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text } },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason: 'end_turn' }, usage: { output_tokens: 1 } },
      { type: 'message_stop' },
    ]
      .map(event)
      .join(''),
  responses: (text) => FORMATS.responses.says(text),
  gemini: (text) => event({ candidates: [{ content: { parts: [{ text }] }, finishReason: 'STOP' }] }),
}

interface Provider {
  /** Gives the execution of one prompt that the provider answers with `speak`. */
  ask: (speak: (response: ServerResponse) => void, config?: object) => Promise<Execution>
  connections: Set<unknown>
}

async function startProvider(t: Test, type: string): Promise<Provider> {
  let answer: (response: ServerResponse) => void
  const connections = new Set()
  const server = createServer((request, response) => {
    connections.add(request.resume().socket)
    answer(response.writeHead(200, { 'content-type': 'text/event-stream' }))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  t.teardown(() => server.close().closeAllConnections())
  const baseUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  const api = await startService(t, {
    providers: {
      it: { ...(type === 'responses' ? FORMATS.responses.provider : { type }), baseUrl, apiKey: 'any-key' },
    },
    limits: { resultBytes: RESULT_BYTES },
  })
  return {
    connections,
    ask(speak, config) {
      answer = speak
      return api.run([stepOf('prompt', 'a', { model: 'it/m', prompt: 'Greet.', ...config }, { retries: 0 })])
    },
  }
}

for (const [type, answerOf] of Object.entries(ANSWERS))
  t.test(type, async (t) => {
    const { ask, connections } = await startProvider(t, type)
    for (const text of ['One.', 'Two.'])
      await ask((response) => response.write(answerOf(text), () => setImmediate(() => response.end())))
    t.equal(connections.size, 1, 'a connection that ends after the last event is used again')

    t.strictSame(
      resultsOf(await ask((response) => response.write(answerOf('Hello.')))),
      { a: 'Hello.' },
      'a stream that stays open is done at its last event',
    )

    const escaped = await ask((response) => response.end(answerOf('é'.repeat(300_000)).replaceAll('é', '\\u00e9')))
    t.equal(endOf(escaped), 'completed', 'escapes do not count against a line')

    // The line never ends, and is far shorter than a whole reply may be.
    const endless = await ask((response) => response.write(`data: ${'x'.repeat(1.2 * RESULT_BYTES)}`))
    t.match(endOf(endless), /^failed limit_exceeded .*limits\.resultBytes/)
  })

t.test('a stream that stays open after an error is closed, also when the next try succeeds', async (t) => {
  const { ask } = await startProvider(t, 'responses')
  let firstClosed: Promise<unknown> | undefined
  const execution = await ask(
    (response) => {
      if (firstClosed) return void response.end(FORMATS.responses.says('{"a": "b"}'))
      firstClosed = once(response, 'close')
      response.write(event({ type: 'error', sequence_number: 0, code: 'invalid_request_error', message: 'No schema.' }))
    },
    { responseSchema: { type: 'object', properties: { a: { type: 'string' } } } },
  )
  t.strictSame(resultsOf(execution), { a: { a: 'b' } })
  await t.resolves(firstClosed as Promise<unknown>)
})
