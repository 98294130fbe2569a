// A model that repeats the last word it was sent, in 20 pieces over one second.
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'

const PIECES = 20
const event = (choice, more) => `data: ${JSON.stringify({ choices: [{ index: 0, ...choice }], ...more })}\n\n`

async function answer(request, response) {
  const word = (await json(request)).messages.at(-1).content.split(' ').at(-1)
  response.writeHead(200, { 'content-type': 'text/event-stream' })
  const start = performance.now()
  for (let piece = 1; piece <= PIECES; piece++) {
    await sleep(start + (piece * 1000) / PIECES - performance.now())
    response.write(event({ delta: { content: ` ${piece < PIECES ? 'tea' : word}` } }))
  }
  response.end(event({ delta: {}, finish_reason: 'stop' }, { usage: { prompt_tokens: 9, completion_tokens: PIECES } }))
}

const server = createServer((request, response) => void answer(request, response))
server.listen({ host: '127.0.0.1', port: 0, backlog: 4096 }, () =>
  process.send(`http://127.0.0.1:${server.address().port}`),
)
process.on('disconnect', () => process.exit())
