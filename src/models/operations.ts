import { PassThrough } from 'node:stream'
import { Fault } from '../kernel/faults.js'
import { type Chunk, type DirectCall, type Operation, operation } from '../kernel/operation.js'
import { type AcceptedChat, type Chat, ChatRequest, ChatTurn } from './chat.js'

function streamTurn(chat: Chat, request: AcceptedChat, call: DirectCall): AsyncIterable<Chunk> {
  const chunks = new PassThrough({ objectMode: true })
  chat
    .turn(request, call, (text) => chunks.write({ data: { type: 'delta', text }, isFinal: false }))
    .then(
      (turn) => chunks.end({ data: { type: 'done', ...turn }, isFinal: true }),
      (error: Error) =>
        error instanceof Fault
          ? chunks.end({
              data: { type: 'error', kind: error.kind, message: error.fullMessage },
              isFinal: true,
              status: 'error',
            })
          : chunks.destroy(error),
    )
  return chunks
}

export function chatOperations(chat: Chat): Operation[] {
  return [
    operation({
      name: 'chat',
      method: 'POST',
      path: '/chat',
      tag: 'Models and tools',
      summary: 'Have a model take one turn, with tools if you like',
      description:
        "The oldest messages are dropped to fit the model's `contextWindow`, if one is configured. It needs a configured model.",
      role: 'editor',
      callsOutside: true,
      mayDestroy: true,
      body: ChatRequest,
      replies: 'data or stream',
      output: ChatTurn,
      errors: ['PROCESSING_FAILED', 'EXTERNAL_SERVICE_ERROR', 'TIMEOUT'],
      example: { body: { messages: [{ role: 'user', content: 'Name three uses of a quality gate.' }] } },
      async handle({ body }, call) {
        const request = await chat.accept(body, call)
        return body.stream && call.wantsStream
          ? { stream: streamTurn(chat, request, call) }
          : { data: await chat.turn(request, call) }
      },
    }),
  ]
}
