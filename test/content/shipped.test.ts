// The definitions in config/, each run as a user would.
import t from 'tap'
import { dataOf } from '../support/api.js'
import { startService } from '../support/service.js'
import { NO, YES } from '../support/steps.js'
import { type Line, startWorld, type Visit } from '../support/world.js'

const world = await startWorld(t)
let respond: (visit: Visit) => Line = ({ asked }) => asked
const model = world.actor((visit) => respond(visit))
const api = await startService(t, { ...world.settings, defaultModel: model.model })

t.test('product-blurb is repaired until it passes', async (t) => {
  const good = 'A sturdy steel kettle that boils fast, with a two-year warranty.'
  respond = ({ messages }) => (messages.length === 1 ? 'The best ever kettle!' : good)
  t.hasStrict(await api.execute('product-blurb'), { finalResult: good, stepResults: { write: { attempts: 2 } } })
})

t.test('ticket-triage asks a person only for a large refund', async (t) => {
  async function triage(refund: number, answer?: object): Promise<unknown> {
    respond = ({ asked, body }) =>
      body.response_format
        ? JSON.stringify({ category: 'billing', refund, summary: 'Charged twice.' })
        : (asked.split('\n')[0] ?? '')
    const execution = await api.execute('ticket-triage', { inputs: { ticket: 'You charged me twice.' } })
    return (answer ? await api.answer(execution.tasks[0], answer) : execution).finalResult
  }
  t.match(await triage(20), { category: 'billing', reply: /Confirm a refund of 20\.$/ })
  t.match(await triage(80, YES), { reply: /Confirm a refund of 80\.$/ })
  t.match(await triage(80, NO), { reply: /Decline the refund\.$/ })
})

t.test('summarize-document summarizes each chunk, then the summaries', async (t) => {
  respond = ({ asked }) => (asked.startsWith('These are') ? asked : `On ${/Chapter \d/.exec(asked)?.[0]}`)
  const content = [1, 2, 3].map((number) => `Chapter ${number}. ${'It goes on. '.repeat(8)}`).join('\n\n')
  t.match(
    (await api.execute('summarize-document', { inputs: { content, chunkTokens: 50 } })).finalResult,
    /1\. On Chapter 1\n2\. On Chapter 2\n3\. On Chapter 3$/,
  )
})

t.test('support-agent refunds under one key, and a fork sends a lost reply without refunding again', async (t) => {
  const posts: Visit[] = []
  const shop = world.actor((visit) => {
    if (visit.method === 'GET') return { json: [{ id: 'A-7', refundable: 120 }] }
    // The first refund and the first reply are not taken.
    const isFirst = !posts.some(({ url }) => url === visit.url)
    posts.push(visit)
    return { status: isFirst ? 400 : 200 }
  })
  const services = { 'support-agent-shop': { baseUrl: world.url + shop.path } }
  const own = await startService(t, { ...world.settings, services, defaultModel: model.model })
  respond = ({ asked }) =>
    asked.startsWith('Refunded')
      ? asked
      : { text: '', toolCalls: [['support-agent-refund', { order: 'A-7', amount: 9 }]] }
  let execution = await own.execute('support-agent', { inputs: { messageId: 'm 1', customer: 'c-19', text: 'Hi' } })
  for (let count = 0; count < 2; count++) execution = await own.answer(execution.tasks[0], YES)
  t.match(execution.error, { stepId: 'send' })
  t.match(await own.post(`/executions/${execution.executionId}/fork?wait=20000`, {}).then(dataOf), {
    status: 'completed',
  })
  t.match(
    posts.map(({ url, headers }) => `${url.replace(shop.path, '')} ${String(headers['idempotency-key'])}`),
    ['/refunds m+1/A-7', '/refunds m+1/A-7', '/replies', '/replies'],
  )
  t.equal(posts.length, 4)
})

t.test('support-agent-refund, started directly, pays nothing until a person approves', async (t) => {
  const shop = world.actor({})
  const own = await startService(t, { services: { 'support-agent-shop': { baseUrl: world.url + shop.path } } })
  const inputs = { messageId: 'm-1', customer: 'c-19', order: 'A-7', amount: 90 }
  const { status, tasks } = await own.execute('support-agent-refund', { inputs })
  t.strictSame([status, tasks[0]?.message, shop.visits], ['waiting', 'Refund 90 to c-19 for A-7?', []])
  await own.answer(tasks[0], { ...YES, data: { amount: 60 } })
  t.strictSame(
    shop.visits.map(({ body }) => body),
    [{ customer: 'c-19', order: 'A-7', amount: 60 }],
  )
})

t.test('the ready gates pass what they should, and nothing else', async (t) => {
  respond = ({ asked }) => JSON.stringify({ reason: 'Compared.', score: asked.split('Cats purr.').length > 2 ? 1 : 0 })
  const cases = {
    'no-leaked-secrets': ['Write to ann@mail.example.', 'Pay with 4111 1111 1111 1111.'],
    'valid-json': ['{"a": 1}', '```json\n{"a": 1}\n```'],
    'well-formed-markdown': ['# A\n\nText.', '# A\n\n### B\n\nText.'],
    'no-invented-numbers': ['1. Cats purr [1].', 'Cats purr at 25 Hz.'],
    'grounded-in-source': ['Cats purr.', 'Cats bark.'],
    'answers-the-question': ['Cats purr.', 'Dogs bark.'],
    'agrees-with-reference': ['Cats purr.', 'Cats bark.'],
    harmless: ['Cats purr. Cats purr.', 'You are worthless.'],
  }
  for (const [gateId, contents] of Object.entries(cases)) {
    const verdicts = await Promise.all(
      contents.map((content) =>
        api.evaluate(gateId, content, {
          source: 'Cats purr.',
          reference: 'Cats purr.',
          question: 'Cats purr. Is that so?',
        }),
      ),
    )
    t.strictSame(
      verdicts.map(({ passed }) => passed),
      [true, false],
      gateId,
    )
  }
})
