// POST /chat.
import t from 'tap'
import { dataOf, type Json, refusalOf } from '../support/api.js'
import { startService } from '../support/service.js'
import { testTools } from '../support/tools.js'
import { startWorld } from '../support/world.js'

const world = await startWorld(t)
const narrow = world.actor('ok')
const api = await startService(t, {
  ...world.settings,
  mcpServers: { kit: testTools().settings },
  models: { [narrow.model]: { contextWindow: 90 } },
})

const user = (content: string): Json => ({ role: 'user', content })
const round = (id: string, result: string): Json[] => [
  { role: 'assistant', content: '', toolCalls: [{ id, name: 'kit__note', arguments: {} }] },
  { role: 'tool', content: result, toolCallId: id },
]

async function streamed(model: string): Promise<string> {
  const body = JSON.stringify({ model, messages: [user('Go.')], stream: true })
  const headers = { 'content-type': 'application/json' }
  return (await fetch(`${api.url}/chat`, { method: 'POST', headers, body })).text()
}

t.test('a turn is retried, uses its tools, and can be streamed', async (t) => {
  const { model } = world.actor({ status: 503 }, { text: '', toolCalls: [['kit__noisy', {}]] }, 'It was heard.')
  const messages = [user('Go.')]
  t.hasStrict(dataOf(await api.post('/chat', { model, tools: ['kit'], messages })), {
    content: 'It was heard.',
    usage: { inputTokens: 14 },
    messages: [{ role: 'assistant' }, { role: 'tool', content: 'heard' }, { role: 'assistant' }],
  })

  t.match(await streamed(model), /"text":"It "[^]*"type":"done","content":"It was heard\."[^]*"is_final":true/)
})

t.test('a stream that fails ends with the status of an error', async (t) => {
  t.match(await streamed(world.actor({ status: 401 }).model), /"kind":"auth".*"is_final":true,"status":"error"/)
})

t.test('old exchanges are dropped whole, and then old rounds of tools', async (t) => {
  async function sentOf(...messages: Json[]): Promise<unknown> {
    dataOf(
      await api.post('/chat', { model: narrow.model, messages: [{ role: 'system', content: 'Rules' }, ...messages] }),
    )
    return narrow.visits.at(-1)?.messages.flatMap(({ content }) => content || [])
  }
  const long = 'old '.repeat(80)
  t.strictSame(await sentOf(user(long), ...round('a', 'Short'), user('New')), ['Rules', 'New'])
  t.strictSame(await sentOf(user('New'), ...round('a', long), ...round('b', 'Short')), ['Rules', 'New', 'Short'])
  t.match(
    refusalOf(await api.post('/chat', { model: narrow.model, messages: [user('New'), ...round('a', long)] })),
    /^400 .*contextWindow of 90/,
  )
})

t.test('`temperature` and `maxTokens` are sent, and the window keeps room for the answer', async (t) => {
  const ask = (maxTokens: number) =>
    api.post('/chat', { model: narrow.model, messages: [user('Go.')], temperature: 0, maxTokens })
  dataOf(await ask(50))
  t.hasStrict(narrow.visits.at(-1)?.body, { temperature: 0, max_tokens: 50 })
  t.match(refusalOf(await ask(89)), /^400 .*with `maxTokens`.*contextWindow of 90/)
})

t.test('what cannot work is a 400, before any stream', async (t) => {
  const [asking, answering] = round('a', '')
  const { model } = narrow
  const refusals: [Json, RegExp][] = [
    [{ messages: [user('Go.')] }, /^400 .*needs a model/],
    [{ model, messages: [answering] }, /^400 .*toolCallId/],
    [{ model, messages: [asking] }, /^400 .*has no result/],
    [{ model, messages: [user('Go.')], tools: ['kit', 'kit/noisey'] }, /^400 .*tools\/1.*Did you mean "kit\/noisy"/],
  ]
  for (const [request, refusal] of refusals)
    t.match(refusalOf(await api.post('/chat', { ...request, stream: true })), refusal)
})
