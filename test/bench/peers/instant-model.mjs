// A model that repeats the last message at once: as a stream if it is asked for one, and otherwise as one JSON reply.
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'

const usage = { prompt_tokens: 9, completion_tokens: 9, total_tokens: 18 }

async function answer(request, response) {
  const { model, messages, stream } = await json(request)
  const message = { role: 'assistant', content: messages.at(-1).content }
  const choices = [{ index: 0, [stream ? 'delta' : 'message']: message, finish_reason: 'stop' }]
  const object = stream ? 'chat.completion.chunk' : 'chat.completion'
  const text = JSON.stringify({ id: 'chatcmpl-1', object, created: 0, model, choices, usage })
  response.writeHead(200, { 'content-type': stream ? 'text/event-stream' : 'application/json' })
  response.end(stream ? `data: ${text}\n\ndata: [DONE]\n\n` : text)
}

const server = createServer((request, response) => void answer(request, response))
server.listen({ host: '127.0.0.1', port: 0 }, () => process.send(`http://127.0.0.1:${server.address().port}`))
process.on('disconnect', () => process.exit())
