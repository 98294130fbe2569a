import t from 'tap'
import type { Json } from '../support/api.js'
import { ManualClock } from '../support/clock.js'
import { ChatClient, errorOf, LOOK_UP } from '../support/drop-in.js'
import { startService } from '../support/service.js'
import { says } from '../support/steps.js'
import { gateway, startWorld } from '../support/world.js'

interface Chunk {
  choices: { delta: Json; finish_reason: string | null }[]
  usage?: Json
}

const [world, clock] = [await startWorld(t), new ManualClock()]
const api = await startService(t, world.settings, { clock })
const chat = new ChatClient(api, await api.addGate([says('warranty')], { failureAction: 'retry' }))

const chunksIn = (text: string): Chunk[] =>
  (text.match(/(?<=^data: )\{.*/gm) ?? []).map((data) => JSON.parse(data) as Chunk)

t.test('the answer that passed comes in chunks of whole characters, and then its usage', async (t) => {
  const answer = `A warranty. ${'🫖'.repeat(1200)}`
  const model = world.actor('A rejected draft.', answer)
  const response = await chat.send({ model: model.model, stream: true, stream_options: { include_usage: true } })
  const text = await response.text()
  const chunks = chunksIn(text)
  const pieces = chunks.flatMap(({ choices }) => (choices[0]?.delta.content as string | undefined) ?? [])
  t.strictSame([pieces.join(''), pieces.length, pieces.every((piece) => piece.isWellFormed())], [answer, 4, true])
  t.hasStrict(chunks.slice(-2), [
    { choices: [{ finish_reason: 'stop' }], usage: null },
    { usage: { total_tokens: 20 } },
  ])
  t.match(
    [response.headers.get('content-type'), response.headers.get('x-stepgate-execution'), text],
    ['text/event-stream', /^exec/, /data: \[DONE\]\n\n$/],
  )
  t.notMatch(text, 'rejected')
})

t.test('tool calls come with their indexes', async (t) => {
  const model = world.actor({
    text: '',
    toolCalls: [
      ['look_up', { sku: 'a' }],
      ['look_up', { sku: 'b' }],
    ],
  })
  const chunks = chunksIn(await (await chat.send({ model: model.model, stream: true, tools: [LOOK_UP] })).text())
  t.hasStrict(
    chunks.map(({ choices }) => choices[0]),
    [
      { delta: { role: 'assistant' } },
      { delta: { tool_calls: [{ index: 0, id: 'call-0' }] } },
      { delta: { tool_calls: [{ index: 1, function: { arguments: '{"sku":"b"}' } }] } },
      { finish_reason: 'tool_calls' },
    ],
  )
})

t.test('a failure within 15 s is a plain reply', async (t) => {
  const model = world.actor(() => (clock.advance(4900), 'A draft.'))
  t.equal(errorOf(await chat.complete({ model: model.model, stream: true })), '422 gate_failed')
})

t.test('after 15 s comments keep the line open, until the answer or an error event', async (t) => {
  for (const [said, ending] of [
    ['A warranty.', /"A warranty\."[^]*\[DONE\]\n\n$/],
    ['A draft.', /^data: \{"error":\{.*"code":"gate_failed".*\n\n$/],
  ] as const) {
    const answer = gateway<string>()
    const model = world.actor(() => answer.opened)
    const sent = chat.send({ model: model.model, stream: true })
    await model.visited()
    clock.advance(15_000)
    const stream = (await sent).body?.pipeThrough(new TextDecoderStream())
    let text = ''
    for await (const piece of stream ?? []) {
      text += piece
      if (text === ': waiting\n\n') clock.advance(5000)
      else answer.open(said)
    }
    t.match(text, /^(?:: waiting\n\n){2}data/)
    t.match(text.replaceAll(': waiting\n\n', ''), ending)
  }
})
