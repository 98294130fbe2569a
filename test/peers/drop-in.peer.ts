// The drop-in endpoints with OpenAI's own packages for Node and Python, and with LangChain. Each keeps its default retries.
import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import OpenAI, { APIError } from 'openai'
import { zodResponseFormat } from 'openai/helpers/zod'
import t, { type Test } from 'tap'
import { z } from 'zod'
import type { AuditEntry } from '#src/access/schema.js'
import { mapValues } from '#src/kernel/json.js'
import { packagePath } from '#src/kernel/package.js'
import { ADMIN_KEY, AUTH, holding, withKey } from '../support/access.js'
import type { Json } from '../support/api.js'
import { ManualClock } from '../support/clock.js'
import { LOOK_UP } from '../support/drop-in.js'
import { pngOf } from '../support/files.js'
import { startLlama } from '../support/llama.js'
import { PYTHON } from '../support/programs.js'
import { startService } from '../support/service.js'
import { ask, says } from '../support/steps.js'
import { gateway, type Line, silence, startWorld } from '../support/world.js'

const WRITE = [{ role: 'user' as const, content: 'Write.' }]
const Note = z.object({ note: z.string(), years: z.number().int().nullable() })
const image = pngOf(2, 2)
const world = await startWorld(t)

const SEEN = {
  plain: 'With a warranty.',
  streamed: 'With a warranty.',
  structured: { note: 'A warranty.', years: 2 },
  image: 'A picture of a warranty.',
  tools: 'The warranty: two years for K-1',
  errors: {
    malformed: 'BadRequestError validation_failed',
    stranger: 'AuthenticationError invalid_api_key',
    runner: 'PermissionDeniedError insufficient_permissions',
    unknown: 'NotFoundError model_not_found',
    failed: 'UnprocessableEntityError gate_failed',
    reviewed: 'UnprocessableEntityError awaiting_review',
    badRequest: 'BadRequestError bad_request',
    quota: 'RateLimitError quota',
    timeout: 'InternalServerError timeout',
    truncated: 'InternalServerError truncated',
  },
}

/** What a client is to call, and a check that it made each of those calls once. */
async function stage(t: Test) {
  const service = await startService(t, { ...world.settings, auth: AUTH })
  const admin = holding(service)
  const urlOf = async (failureAction: string): Promise<string> =>
    `${service.url}/gates/${await admin.addGate([says('warranty')], { failureAction })}/v1`
  const url = await urlOf('retry')
  const actors = {
    plain: world.actor(({ messages }) => (messages.length > 1 ? 'With a warranty.' : 'A draft.')),
    structured: world.actor(JSON.stringify(SEEN.structured)),
    image: world.actor(({ body }) => (JSON.stringify(body).includes(image) ? SEEN.image : 'Nothing.')),
    tools: world.actor(({ messages, asked }) =>
      messages.length > 1 ? `The warranty: ${asked}` : { text: '', toolCalls: [['look_up', { sku: 'K-1' }]] },
    ),
  }
  const failing = (line: Line) => ({ url, key: ADMIN_KEY, model: world.actor(line).model, n: 1 })
  const draft = failing('A draft.')
  const slow = await admin.addWorkflow([ask('a', world.actor(silence), 'Hi', { retries: 0 }, { timeout: 20 })])
  const failures: Record<keyof typeof SEEN.errors, typeof draft> = {
    malformed: { ...draft, n: 2 },
    stranger: { ...draft, key: 'wrong' },
    runner: { ...draft, key: (await withKey(service, { role: 'runner' })).key },
    unknown: { ...draft, model: 'nobody/model' },
    failed: draft,
    reviewed: { ...draft, url: await urlOf('escalate') },
    badRequest: failing({ status: 400 }),
    quota: failing({ status: 429, json: { error: { code: 'insufficient_quota' } } }),
    timeout: { ...draft, url: `${service.url}/v1`, model: slow },
    truncated: failing({ text: 'A warr', finish: 'length' }),
  }
  async function checkNoRetry(): Promise<void> {
    const calls = (await admin.list<AuditEntry>('/audit?per_page=100')).filter(({ operation }) =>
      operation.startsWith('complete_chat'),
    )
    // Six calls succeed, since the tool loop takes two.
    t.equal(calls.length, 6 + Object.keys(failures).length, 'the client repeated no call')
  }
  const models = mapValues(actors, ({ model }) => model) as Record<keyof typeof actors, string>
  return { url, key: ADMIN_KEY, models, failures, checkNoRetry }
}

t.test('the package for Node', async (t) => {
  const { url, key, models, failures, checkNoRetry } = await stage(t)
  const { completions } = new OpenAI({ baseURL: url, apiKey: key }).chat
  const say = async (model: string, messages: OpenAI.ChatCompletionMessageParam[]): Promise<unknown> =>
    (await completions.create({ model, messages })).choices[0]?.message.content
  const format = zodResponseFormat(Note, 'note')
  const lookUp = {
    ...LOOK_UP.function,
    description: "Gives a product's warranty.",
    parse: (text: string) => JSON.parse(text) as { sku: string },
    function: ({ sku }: { sku: string }) => `two years for ${sku}`,
  }
  const errors: Json = {}
  for (const [name, { url: baseURL, key: apiKey, model, n }] of Object.entries(failures))
    await new OpenAI({ baseURL, apiKey }).chat.completions
      .create({ model, n, messages: WRITE })
      .catch((error: APIError) => {
        errors[name] = `${error.constructor.name} ${error.code}`
      })
  const seen = {
    plain: await say(models.plain, WRITE),
    streamed: await completions.stream({ model: models.plain, messages: WRITE }).finalContent(),
    structured: (await completions.parse({ model: models.structured, messages: WRITE, response_format: format }))
      .choices[0]?.message.parsed,
    image: await say(models.image, [{ role: 'user', content: [{ type: 'image_url', image_url: { url: image } }] }]),
    tools: await completions
      .runTools({ model: models.tools, messages: WRITE, stream: true, tools: [{ type: 'function', function: lookUp }] })
      .finalContent(),
    errors,
  }
  t.strictSame(seen, SEEN)
  await checkNoRetry()
  const listed = await new OpenAI({ baseURL: failures.timeout.url, apiKey: key }).models.list()
  t.ok(listed.data.some(({ id }) => id === failures.timeout.model))
})

for (const client of ['openai', 'langchain'])
  t.test(`${client} for Python`, async (t) => {
    const { checkNoRetry, ...given } = await stage(t)
    const words = [
      packagePath('test/peers/drop-in-clients.py'),
      JSON.stringify({ ...given, image, tool: LOOK_UP }),
      client,
    ]
    const { stdout } = await promisify(execFile)(PYTHON, words, { env: {} })
    t.strictSame(JSON.parse(stdout), SEEN)
    await checkNoRetry()
  })

t.test('a failure after the stream has begun is raised', async (t) => {
  const [clock, answer] = [new ManualClock(), gateway<string>()]
  const api = await startService(t, world.settings, { clock })
  const model = world.actor(() => answer.opened)
  const client = new OpenAI({ baseURL: `${api.url}/gates/${await api.addGate([says('warranty')])}/v1`, apiKey: 'none' })
  const opening = client.chat.completions.create({ model: model.model, messages: WRITE, stream: true })
  await model.visited()
  clock.advance(15_000)
  const stream = await opening
  answer.open('A draft.')
  const error = await stream[Symbol.asyncIterator]()
    .next()
    .catch((thrown: unknown) => thrown)
  t.strictSame([error instanceof APIError, (error as APIError).code], [true, 'gate_failed'])
})

t.test('from the package for Node, through a gate, to llama-server', async (t) => {
  const providers = { llama: { type: 'openai-compatible', baseUrl: `${await startLlama(t, 'Thank you.')}/v1` } }
  const api = await startService(t, { providers })
  const through = (gateId: string): OpenAI.Chat.Completions =>
    new OpenAI({ baseURL: `${api.url}/gates/${gateId}/v1`, apiKey: 'none' }).chat.completions
  const request = { model: 'untrained', messages: [{ role: 'system' as const, content: 'Be kind.' }, ...WRITE] }

  const { choices, usage } = await through('no-leaked-secrets').create({ ...request, presence_penalty: 0 })
  t.equal(choices[0]?.message.content, 'Thank you.')
  t.ok((usage?.prompt_tokens ?? 0) > 'Be kind.Write.'.length, "the usage is the server's")
  const format = zodResponseFormat(z.object({ sure: z.literal('yes') }), 'reply')
  const parsed = await through('valid-json').parse({ ...request, response_format: format })
  t.strictSame(parsed.choices[0]?.message.parsed, { sure: 'yes' })
  const strict = await api.addGate([says('warranty')], { failureAction: 'retry' })
  await t.rejects(through(strict).create(request), { status: 422, code: 'gate_failed' })
})
