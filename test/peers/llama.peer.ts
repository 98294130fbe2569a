// Steps against a real llama.cpp, whose grammars, chat templates and errors no mock has.
import t, { type Test } from 'tap'
import type { Execution } from '#src/executions/schema.js'
import type { Json } from '../support/api.js'
import { startLlama } from '../support/llama.js'
import { startService } from '../support/service.js'
import { endOf, resultsOf, stepOf } from '../support/steps.js'
import { sending, startWire } from '../support/wire.js'

const post = (url: string, body: string): Promise<Response> =>
  fetch(url, { method: 'POST', headers: { 'content-type': 'application/json' }, body })

/** The service calls the server through a relay, which keeps each request and the status that it got. */
async function startBoth(t: Test, saying: string) {
  const [llama, relay] = await Promise.all([startLlama(t, saying), startWire(t)])
  const exchanges: { body: string; status: number }[] = []
  relay.answers(async (response, bytes) => {
    const reply = await post(`${llama}/v1/chat/completions`, bytes.toString())
    exchanges.push({ body: bytes.toString(), status: reply.status })
    sending(reply.headers.get('content-type') ?? undefined, await reply.text(), reply.status)(response, bytes)
  })
  const api = await startService(t, {
    providers: {
      direct: { type: 'openai-compatible', baseUrl: `${llama}/v1` },
      relayed: { type: 'openai-compatible', baseUrl: relay.url },
    },
    defaultModel: 'relayed/untrained',
  })
  return {
    api,
    exchanges,
    ask: (config: Json): Promise<Execution> => api.run([stepOf('prompt', 'a', config, { retries: 0 })]),
    /** What the chat template makes of a request, and so what the model reads. */
    promptOf: async (body = ''): Promise<string> =>
      ((await (await post(`${llama}/apply-template`, body)).json()) as { prompt: string }).prompt,
  }
}

t.test('ticket-triage runs to its end, and the model reads its schema', async (t) => {
  const { api, exchanges, promptOf } = await startBoth(t, 'Thank you.')
  const inputs = { ticket: 'I was charged twice.' }
  const execution = await api.execute('ticket-triage', { inputs })
  t.equal(endOf(execution), 'completed')
  t.match(execution.finalResult, { category: /^(?:bug|billing|question)$/, reply: 'Thank you.' })
  t.ok(execution.usage.inputTokens > inputs.ticket.length, "the usage is the server's")
  t.strictSame(
    exchanges.map(({ status }) => status),
    [200, 200],
  )
  t.match(
    await promptOf(exchanges[0]?.body),
    /^<\|im_start\|>system\n[^|]*The amount asked for, or 0\.[^]*charged twice/,
  )
})

t.test('schemas and windows', async (t) => {
  const { ask, exchanges, promptOf } = await startBoth(t, '{"code": "AB1"}')
  const schemaOf = (code: Json): Json => ({ type: 'object', required: ['code'], properties: { code } })

  const responseSchema = schemaOf({ type: 'integer', description: 'As on the label' })
  t.strictSame(resultsOf(await ask({ system: 'Be exact.', prompt: 'Which?', responseSchema })), { a: { code: 0 } })
  const prompt = await promptOf(exchanges.pop()?.body)
  t.match(prompt, /^<\|im_start\|>system\nBe exact\.[^|]*As on the label/)
  t.equal(prompt.split('<|im_start|>system').length, 2, 'there is one system message')

  const unanchored = await ask({ prompt: 'Which?', responseSchema: schemaOf({ type: 'string', pattern: '[A-Z]\\d' }) })
  t.strictSame(resultsOf(unanchored), { a: { code: 'AB1' } })
  t.strictSame(
    exchanges.map(({ body, status }) => [body.includes('response_format'), status]),
    [
      [true, 400],
      [false, 200],
    ],
    'a pattern that has no grammar is asked for in words',
  )

  t.match(
    endOf(await ask({ model: 'direct/untrained', prompt: 'word '.repeat(2000) })),
    /^failed truncated .*context size/,
  )
})
