// A service on loopback that keeps the bytes of each request, and answers with the bytes that a test gives.
import { once } from 'node:events'
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { buffer } from 'node:stream/consumers'
import type { Test } from 'tap'

export type Answer = (response: ServerResponse, bytes: Buffer) => unknown

export interface Wire {
  url: string
  /** Those since the last `answers`. */
  requests: { url: string; headers: IncomingHttpHeaders; bytes: Buffer }[]
  /** They are given in order, and the last one from then on. */
  answers: (...answers: Answer[]) => void
}

export function sending(type: string | undefined, body: string | Uint8Array, status = 200): Answer {
  return (response) => response.writeHead(status, type === undefined ? {} : { 'content-type': type }).end(body)
}

export async function startWire(t: Test): Promise<Wire> {
  const requests: Wire['requests'] = []
  let answers: Answer[] = []
  const server = createServer((request, response) => {
    void buffer(request).then((bytes) => {
      const answer = answers[requests.length] ?? answers.at(-1) ?? sending(undefined, '')
      requests.push({ url: request.url ?? '', headers: request.headers, bytes })
      return answer(response, bytes)
    })
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  t.teardown(() => server.close().closeAllConnections())
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    answers(...given) {
      answers = given
      requests.length = 0
    },
  }
}
