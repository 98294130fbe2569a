import { connect } from 'node:net'
import { text as readText } from 'node:stream/consumers'
import { promisify } from 'node:util'
import Fastify from 'fastify'
import t from 'tap'
import { loadConfiguration } from '#src/configuration/load.js'
import { addAdmission } from '#src/http/admission.js'
import { DEFAULT_LIMITS } from '#src/kernel/limits.js'
import { startService } from '../support/service.js'

t.test('large bodies that arrive together are handled in different turns of the event loop', async (t) => {
  const server = Fastify()
  t.teardown(() => server.close())
  const observer = { isDegraded: false, vitals: { refuseIfOverloaded() {} }, requested: () => () => {} }
  addAdmission(server, loadConfiguration(undefined, {}), { observer, admission: {} as never, calls: {} as never })
  const order: string[] = []
  server.post('/', (_request, reply) => {
    order.push('body')
    setImmediate(() => {
      order.push('other work')
      reply.send()
    })
  })
  const request = { method: 'POST', url: '/', headers: { 'content-type': 'a/b' }, body: 'x'.repeat(100_000) } as const
  server.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, bytes, done) => done(null, bytes))
  await Promise.all([1, 2, 3].map(() => server.inject(request)))
  t.ok(order.indexOf('other work') < order.lastIndexOf('body'), order.join())
})

t.test('a refusal reaches a client that sends its whole body before it reads', async (t) => {
  const { url } = await startService(t, { auth: { keys: [{ name: 'ops', key: 'good', role: 'admin' }] } })
  const body = ' '.repeat(4 * DEFAULT_LIMITS.bodyBytes)
  for (const [key, status] of Object.entries({ good: 413, bad: 401 })) {
    const socket = connect(Number(new URL(url).port), '127.0.0.1').on('error', () => {})
    const head = [
      'POST /gates HTTP/1.1',
      'host: localhost',
      'connection: close',
      `authorization: Bearer ${key}`,
      'content-type: application/json',
      `content-length: ${body.length}`,
    ]
    await promisify<string, void>(socket.write.bind(socket))(`${head.join('\r\n')}\r\n\r\n${body}`)
    t.match(await readText(socket), new RegExp(`^HTTP/1.1 ${status} [^]*"error_id"`))
  }
})
