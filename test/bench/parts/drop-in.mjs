// A gate's drop-in endpoint beside Portkey's gateway with one output guardrail. The sides warm up, and then take turns.
import assert from 'node:assert/strict'
import { fork } from 'node:child_process'
import { once } from 'node:events'
import { clientOf } from '../client.mjs'
import { judge, median, quantile, short, show, spread, time } from '../figures.mjs'
import { BenchService } from '../service.mjs'

const IN_FLIGHT = 16
const TURNS = Number(process.env.TURNS ?? 11)
const TURN_MS = 1000
const WARM_UP_MS = TURNS * 700
const FORBIDDEN = 'coffee'
const ANSWER = 'A kettle that boils a litre of water for tea in three minutes, and switches itself off. '.repeat(4)

async function startPeer(name, words = []) {
  const stdio = ['ignore', 'ignore', 'inherit', 'ipc']
  const child = fork(new URL(`../peers/${name}.mjs`, import.meta.url), words, {
    env: { NODE_ENV: 'production' },
    stdio,
  })
  const [url] = await once(child, 'message')
  return { url, stop: () => child.disconnect() }
}

/** `refusal` is the status with which the side holds back an answer that has the forbidden word. */
function sideAt(url, path, { headers, refusal }) {
  const call = clientOf(url)
  const send = (content) =>
    call(
      'POST',
      `${path}/chat/completions`,
      { 'content-type': 'application/json', ...headers },
      JSON.stringify({ model: 'scripted', messages: [{ role: 'user', content }] }),
    )
  async function ask(round) {
    const { status, bytes } = await send(ANSWER + round)
    assert.equal(status, 200, String(bytes))
    assert.equal(JSON.parse(bytes).choices[0].message.content, ANSWER + round)
  }
  return { send, ask, refusal, rounds: IN_FLIGHT, rates: [], times: [] }
}

async function warmUp(side) {
  if (side.refusal) assert.equal((await side.send(`Some ${FORBIDDEN} too.`)).status, side.refusal)
  for (const end = performance.now() + WARM_UP_MS; performance.now() < end;) {
    const { elapsedMs } = await time(side.rounds, IN_FLIGHT, side.ask)
    side.rounds = Math.max(Math.round((side.rounds * TURN_MS) / elapsedMs), 2 * IN_FLIGHT)
  }
}

export async function run() {
  const [model, portkey] = [await startPeer('instant-model'), await startPeer('portkey', ['--headless'])]
  const service = await new BenchService().launch({
    providers: { local: { type: 'openai-compatible', baseUrl: model.url } },
  })
  const requirements = [{ type: 'forbidden_terms', criteria: { terms: [FORBIDDEN] } }]
  await service.post('/gates', { definition: { id: 'tea', requirements } })
  const config = {
    provider: 'openai',
    api_key: 'none',
    custom_host: model.url,
    output_guardrails: [{ 'default.contains': { operator: 'none', words: [FORBIDDEN] }, deny: true }],
  }
  const sides = {
    Stepgate: sideAt(service.url, '/gates/tea/v1', { refusal: 422 }),
    Portkey: sideAt(portkey.url, '/v1', { headers: { 'x-portkey-config': JSON.stringify(config) }, refusal: 446 }),
    'The model alone': sideAt(model.url, '', {}),
  }
  await service.runAndStop('drop-in', 300_000, async () => {
    for (const side of Object.values(sides)) await warmUp(side)
    for (let turn = 0; turn < TURNS; turn++) {
      for (const side of Object.values(sides)) {
        const { times, elapsedMs } = await time(side.rounds, IN_FLIGHT, side.ask)
        side.rates.push((side.rounds * 1000) / elapsedMs)
        side.times = side.times.concat(times)
      }
    }
    console.log(`Chat completions with one check of the answer, ${IN_FLIGHT} in flight: calls a second`)
    for (const [name, { rates, times }] of Object.entries(sides))
      show(name, `${spread(rates)}; ${short(median(times))} ms at the median, ${short(quantile(times, 0.99))} at p99`)
    judge('Times as fast as Portkey', median(sides.Stepgate.rates) / median(sides.Portkey.rates), { atLeast: 1.2 })
  })
  for (const peer of [model, portkey]) peer.stop()
}
