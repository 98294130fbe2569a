// OpenAI-compatible models on loopback: one that behaves as it is told, and one that misbehaves in one call of five.
import { once } from 'node:events'
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'

const LATENCY_MS = 200
const chunk = (fields) => `data: ${JSON.stringify(fields)}\n\n`

function beginAnswer(response, answer, written) {
  const deltas = answer.split(/(?<= )/).map((content) => chunk({ choices: [{ index: 0, delta: { content } }] }))
  response.writeHead(200, { 'content-type': 'text/event-stream' }).write(deltas.join(''), written)
}

function wholeAnswer(response, answer) {
  beginAnswer(response, answer)
  response.write(chunk({ choices: [{ index: 0, delta: {}, finish_reason: 'stop' }] }))
  response.end(`${chunk({ choices: [], usage: { prompt_tokens: 20, completion_tokens: 12 } })}data: [DONE]\n\n`)
}

export function refuse(response, status, headers) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end('{"error":{"message":"Not now."}}')
}

export const blurbOf = (product) => `Our ${product} boils fast and has a long warranty.`
export const goodAnswer = (response, product) => wholeAnswer(response, blurbOf(product))
const MISHAP_CHANCE = 0.05
const MISHAPS = {
  429: (response) => refuse(response, 429, { 'retry-after': '1' }),
  '5xx': (response) => refuse(response, Math.random() < 0.5 ? 500 : 503),
  'cut stream': (response, product) => beginAnswer(response, `Our ${product} boils`, () => response.destroy()),
  'fails the gate': (response, product) => wholeAnswer(response, `The best ever ${product}!`),
}

/** Serves each call with `behave(response, product)`. The product is the `kettle-<number>` that was asked about. */
export async function startModel(behave) {
  async function answer(request, response) {
    const [product] = /kettle-\d+/.exec(await text(request))
    await behave(response, product)
  }
  const server = createServer((request, response) => void answer(request, response).catch(() => response.destroy()))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return { url: `http://127.0.0.1:${server.address().port}`, stop: () => server.close().closeAllConnections() }
}

/** `calls` counts each behaviour. */
export async function startFlakyModel() {
  const calls = {}
  const model = await startModel(async (response, product) => {
    const [name, behave] = Object.entries(MISHAPS)[Math.floor(Math.random() / MISHAP_CHANCE)] ?? ['good', goodAnswer]
    calls[name] = (calls[name] ?? 0) + 1
    await sleep(LATENCY_MS)
    behave(response, product)
  })
  return { ...model, calls }
}
