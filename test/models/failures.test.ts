// What happens around one call: a refused schema, a prompt that does not fit, and errors that say more than their status.
import t from 'tap'
import type { Execution } from '#src/executions/schema.js'
import { dataOf, type Json, refusalOf } from '../support/api.js'
import { startService } from '../support/service.js'
import { ask, endOf, requirement, resultsOf } from '../support/steps.js'
import { type Actor, type Line, PROVIDER_KEY, startWorld, type Visit } from '../support/world.js'

const world = await startWorld(t)
const [wordy, narrow] = [world.actor('{"stars": 4}'), world.actor('Narrow.')]
const api = await startService(t, {
  ...world.settings,
  models: { [wordy.model]: { structuredOutput: false }, [narrow.model]: { contextWindow: 1000 } },
  breaker: { failures: 1 },
})

const responseSchema = { type: 'object', properties: { stars: { type: 'integer', description: 'Out of five' } } }
const VERDICT = '{"score": 1, "reason": "Fine."}'

const run = (actor: Actor, config?: Json, text = 'Go.', retries = 0): Promise<Execution> =>
  api.run([ask('a', actor, '{{ text }}', { retries }, config)], { text })
const chat = ({ model }: Actor, content = 'Go.') => api.post('/chat', { model, messages: [{ role: 'user', content }] })
const judgedBy = ({ model }: Actor): Promise<string> =>
  api.addGate([requirement('llm_judge', { rubric: 'Is it fine?', model })])
const failing = (status: number, error: Json): Line => ({ status, json: { error } })
const streaming = (...chunks: Json[]): Line => ({
  wire: chunks.map((each) => `data: ${JSON.stringify(each)}\n\n`).join(''),
})
const formatsOf = ({ visits }: Actor): boolean[] => visits.map(({ body }) => 'response_format' in body)

t.test('a refused schema is sent once more in words, at no cost of a retry', async (t) => {
  const error = { message: 'This response_format type is unavailable now', type: 'invalid_request_error' }
  const picky = (answer: string, refusal = failing(400, error)): Actor =>
    world.actor(({ body }: Visit) => (body.response_format ? refusal : answer))
  for (const refusal of [failing(400, error), failing(422, error), streaming({ error })]) {
    const model = picky('{"stars": 4}', refusal)
    t.strictSame(resultsOf(await run(model, { responseSchema })), { a: { stars: 4 } })
    t.strictSame(formatsOf(model), [true, false])
    t.match(model.visits[1]?.messages[0]?.content, 'Out of five')
  }

  const gateId = await judgedBy(picky(VERDICT))
  t.equal((await api.evaluate(gateId, 'Text.')).passed, true)
  t.equal(endOf(await api.run([ask('a', world.actor('Text.'), 'Go.', { retries: 0, gates: [gateId] })])), 'completed')

  t.equal(endOf(await run(wordy, { responseSchema })), 'completed')
  t.strictSame(formatsOf(wordy), [false], '`structuredOutput: false` skips the first try')
})

t.test('no other failure is sent again', async (t) => {
  const cases: [Line, Json, boolean[]][] = [
    [{ status: 400 }, { responseSchema }, [true, false]],
    [{ status: 400 }, {}, [false]],
    [{ status: 400 }, { responseSchema: { type: 'array' } }, [false]],
    [{ status: 404 }, { responseSchema }, [true]],
    [failing(400, { code: 'content_filter' }), { responseSchema }, [true]],
    [failing(400, { code: 'context_length_exceeded' }), { responseSchema }, [true]],
    [streaming({ choices: [{ delta: { content: '{' } }] }, { error: { code: 400 } }), { responseSchema }, [true]],
  ]
  for (const [line, config, formats] of cases) {
    const model = world.actor(line)
    t.strictSame([(await run(model, config)).status, formatsOf(model)], ['failed', formats])
  }
})

/** 30,000 tokens. */
const PROSE = 'the quick brown fox '.repeat(7500)

function counting(tokens: number, cached?: number): Actor {
  const details = cached === undefined ? undefined : { cached_tokens: cached }
  const usage = { prompt_tokens: tokens, completion_tokens: 5, prompt_tokens_details: details }
  return world.actor(streaming({ choices: [{ delta: { content: VERDICT }, finish_reason: 'stop' }], usage }))
}

t.test('a prompt that the server cut is truncated, and is paid for', async (t) => {
  const execution = await run(counting(4096), {}, PROSE)
  t.match(endOf(execution), /^failed truncated .*only 4096 tokens.*Raise the server's context window/)
  t.hasStrict(execution.usage, { inputTokens: 4096, outputTokens: 5 })
  for (const tokens of [1000, 3210, 8194]) t.equal((await run(counting(tokens), {}, PROSE)).error?.kind, 'truncated')
  t.equal((await run(counting(8194, 8193), {}, PROSE)).error?.kind, 'truncated', 'also when it comes from the cache')
  t.equal((await run(counting(2050), { system: PROSE })).error?.kind, 'truncated')
  t.equal((await run(counting(4096), {}, '今天的天气很好，我们去公园散步。'.repeat(3000))).error?.kind, 'truncated')
  t.match(refusalOf(await chat(counting(4096), PROSE)), /^502 .*only 4096 tokens/)
  const path = `/gates/${await judgedBy(counting(4096))}/evaluate`
  t.match(refusalOf(await api.post(path, { context: { content: PROSE } })), /^502 .*only 4096 tokens/)
})

t.test('a low count that has another cause is no cut', async (t) => {
  const base64 = Buffer.from(Array.from({ length: 24_000 }, (_, index) => (index * index) % 251)).toString('base64')
  const cases: [string, Actor, string, Json?][] = [
    ['a placeholder', counting(999), PROSE],
    ['a compact tokenizer', counting(16_000), PROSE],
    ['a tokenizer made for the script', counting(4000), 'மாணவர்கள் புத்தகங்களைப் படிக்கிறார்கள் '.repeat(1000)],
    ['base64, at four characters a token', counting(8000), base64],
    ['runs', counting(1000), `a${' \n\t'.repeat(30_000)}b${'='.repeat(30_000)}${'0'.repeat(30_000)}`],
    ['cached tokens that are counted apart', counting(2000, 28_000), PROSE],
    ['fewer of those than new ones', counting(13_300, 13_000), PROSE],
    ['cached tokens that are left out', counting(1234), 'A new question. '.repeat(300), { system: PROSE }],
  ]
  for (const [what, model, text, config] of cases) t.equal(endOf(await run(model, config, text)), 'completed', what)
})

t.test('a prompt far over a contextWindow is not sent', async (t) => {
  t.match(endOf(await run(narrow, {}, PROSE)), /^failed truncated .*`contextWindow` of 1000/)
  t.strictSame(resultsOf(await run(narrow, { model: [narrow.model, world.actor('Wide.').model] }, PROSE)), {
    a: 'Wide.',
  })
  const path = `/gates/${await judgedBy(narrow)}/evaluate`
  t.match(refusalOf(await api.post(path, { context: { content: PROSE } })), /contextWindow/)
  t.equal(narrow.visits.length, 0)
  t.equal(endOf(await run(narrow, {}, PROSE.slice(0, 6000))), 'completed', 'one a little over is, with no breaker open')
})

const viaOpenRouter = (raw: unknown): Json => ({ message: 'Provider returned error', metadata: { raw } })
const OVER_THE_WINDOW = [
  "This model's maximum context length is 8192 tokens.",
  'Your input exceeds the context window of this model.',
  'prompt is too long: 210000 tokens > 200000 maximum',
  'Input is too long for requested model.',
  'The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).',
  "This model's maximum prompt length is 131072 but the request contains 140000 tokens.",
  'Please reduce the length of the messages or completion.',
]

t.test('an error has the kind and the words of its cause', async (t) => {
  const cases: [Line, RegExp][] = [
    [failing(400, { code: 'content_filter', message: 'Filtered.' }), /^failed refused .*Filtered/],
    [failing(403, { message: 'Flagged.', metadata: { reasons: ['x'], flagged_input: 'Go.' } }), /^failed refused/],
    [failing(400, viaOpenRouter(`No ${PROVIDER_KEY} here`)), /^failed bad_request .*No \[redacted\] here/],
    [failing(400, viaOpenRouter({ detail: 'Bad seed' })), /^failed bad_request .*Bad seed/],
    [failing(400, viaOpenRouter('{"error":{"code":"content_filter"}}')), /^failed refused/],
    [streaming({ error: { code: 400, ...viaOpenRouter('prompt is too long') } }), /^failed truncated .*too long/],
    [
      streaming({ choices: [{ delta: { refusal: 'I cannot help.' }, finish_reason: 'stop' }] }),
      /refused .*I cannot help/,
    ],
    [
      streaming({
        choices: [{ delta: {}, finish_reason: 'error', error: { code: 400, ...viaOpenRouter('Bad seed') } }],
      }),
      /^failed bad_request .*Bad seed/,
    ],
    [{ text: 'Not that.', finish: 'content_filter' }, /^failed refused .*content_filter: Not that/],
    [failing(429, { message: 'Over 6000 a minute: reduce the length of the messages.' }), /^failed rate_limit/],
    ...OVER_THE_WINDOW.map((message): [Line, RegExp] => [failing(400, { message }), /^failed truncated/]),
  ]
  for (const [line, end] of cases) t.match(endOf(await run(world.actor(line))), end)
})

t.test("what Groq's own check rejects is a validation_error, and is retried", async (t) => {
  for (const code of ['tool_use_failed', 'json_validate_failed']) {
    const error = { message: 'Failed.', type: 'invalid_request_error', code, failed_generation: '{oh' }
    for (const line of [failing(400, error), streaming({ error: { ...error, status_code: 400 } })]) {
      t.match(endOf(await run(world.actor(line), { responseSchema })), /^failed validation_error .*Failed\. \(\{oh/)
      t.strictSame(resultsOf(await run(world.actor(line, 'Better.'), {}, 'Go.', 1)), { a: 'Better.' })
    }
    t.hasStrict(dataOf(await chat(world.actor(failing(400, error), 'Better.'))), { content: 'Better.' })
  }
})
