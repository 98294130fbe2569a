// HTTP_PROXY, HTTPS_PROXY and NO_PROXY. The names under .test exist only for the proxy here.
import { once } from 'node:events'
import { createServer, request as send } from 'node:http'
import type { AddressInfo } from 'node:net'
import { exportJWK, generateKeyPair, SignJWT } from 'jose'
import t from 'tap'
import { proxiesOf } from '#src/configuration/environment.js'
import { chooseProxy } from '#src/tools/proxies.js'
import { holding } from '../support/access.js'
import { startProcess } from '../support/process.js'
import { startService } from '../support/service.js'
import { ask, call, endOf, resultsOf, stepOf } from '../support/steps.js'
import { startWorld } from '../support/world.js'

const [world, toolHost] = [await startWorld(t), await startService(t)]
const PASSWORD = 'password-of-the-proxy'
const seen = new Set<string>()
const credentials = new Set<string | undefined>()
const proxy = createServer((request, response) => {
  const { hostname, pathname } = new URL(request.url ?? '')
  seen.add(hostname)
  credentials.add(request.headers['proxy-authorization'])
  const target = new URL(pathname, hostname === 'tools.test' ? toolHost.url : world.url)
  const onward = send(target, { method: request.method, headers: { ...request.headers, host: target.host } }, (reply) =>
    reply.pipe(response.writeHead(reply.statusCode ?? 502, reply.headers)),
  )
  request.pipe(onward.on('error', () => response.destroy()))
}).on('connect', (request, socket) => {
  seen.add(`CONNECT ${request.url}`)
  credentials.add(request.headers['proxy-authorization'])
  socket.end('HTTP/1.1 403 Forbidden\r\n\r\n')
})
await once(proxy.listen(0, '127.0.0.1'), 'listening')
t.teardown(() => proxy.close().closeAllConnections())
const proxyUrl = `http://me:${PASSWORD}@127.0.0.1:${(proxy.address() as AddressInfo).port}`

t.test('every outside call goes through the proxy, except to loopback', async (t) => {
  const { publicKey, privateKey } = await generateKeyPair('ES256')
  const jwks = world.actor({ json: { keys: [await exportJWK(publicKey)] } })
  const [model, route, hook, collector] = [
    world.actor('Hello.'),
    world.actor({ json: 7 }),
    world.actor({}),
    world.actor({}),
  ]
  const at = (baseUrl: string) => ({ type: 'openai-compatible', baseUrl })
  const settings = {
    providers: { local: at(world.url), far: at('http://provider.test'), secure: at('https://secure.test') },
    services: { shop: { baseUrl: 'http://service.test' } },
    mcpServers: { host: { url: 'http://tools.test/mcp' } },
    webhooks: [{ url: `http://hooks.test${hook.path}`, secret: 'whsec_c2VjcmV0', events: ['execution.completed'] }],
    auth: { jwt: { jwksUrl: `http://idp.test${jwks.path}`, issuer: 'idp', audience: 'stepgate' } },
  }
  const variables = `http_proxy=${proxyUrl} HTTPS_PROXY=${proxyUrl} OTEL_EXPORTER_OTLP_PROTOCOL=http/json`
  const service = await startProcess(
    t,
    settings,
    `export ${variables} OTEL_EXPORTER_OTLP_ENDPOINT=http://spans.test${collector.path}`,
  )
  const claims = { iss: 'idp', aud: 'stepgate', sub: 'ops', role: 'admin', exp: Date.now() / 1000 + 600 }
  const api = holding(service, await new SignJWT(claims).setProtectedHeader({ alg: 'ES256' }).sign(privateKey))

  const execution = await api.run([
    ask('near', model, 'Go.'),
    ask('far', model, 'Go.', {}, { model: `far/${model.name}` }),
    call('service', route),
    stepOf('tool', 'tool', { server: 'host', tool: 'list_gates' }),
  ])
  t.equal(endOf(execution), 'completed')
  t.hasStrict(resultsOf(execution), { near: 'Hello.', far: 'Hello.' })
  const refused = await api.run([ask('a', model, 'Go.', { retries: 0 }, { model: 'secure/m' })])
  t.match(endOf(refused), /^failed network .*Proxy response \(403\)/)
  await Promise.all([hook.visited(), collector.visited()])

  const names = ['hooks', 'idp', 'provider', 'service', 'spans', 'tools'].map((name) => `${name}.test`)
  t.strictSame([...seen].toSorted(), ['CONNECT secure.test:443', ...names])
  t.strictSame([...credentials], [`Basic ${btoa(`me:${PASSWORD}`)}`])
})

t.test('the variables choose the way', (t) => {
  const NO_PROXY = 'a.test, .b.test,*.C.test d.test:8080,192.0.2.0/25,[2001:db8::1]:443,2001:db8:1::/48,192.0.2.200/x'
  const proxyOf = chooseProxy(proxiesOf({ HTTP_PROXY: 'plain.test:3128', https_proxy: 'http://tls.test', NO_PROXY }))
  const loopback = ['localhost:1', 'app.localhost', '127.8.0.1', '[::1]', '[::ffff:127.0.0.1]', '0.0.0.0']
  const excepted = [
    'a.test',
    'A.test.',
    'x.a.test',
    'b.test',
    'x.c.test',
    'd.test:8080',
    '192.0.2.7',
    '[2001:db8::1]',
    '[2001:db8:1::5]',
  ]
  for (const host of [...loopback, ...excepted]) t.equal(proxyOf(`https://${host}`), undefined, host)
  for (const host of ['xa.test', 'd.test', '192.0.2.200', '[2001:db8::1]:8', 'localhost.test'])
    t.equal(proxyOf(`https://${host}`), 'http://tls.test/', host)
  t.equal(proxyOf('http://e.test'), 'http://plain.test:3128/')
  t.equal(chooseProxy(proxiesOf({ HTTP_PROXY: 'plain.test', no_proxy: 'a.test,*' }))('http://e.test'), undefined)
  t.equal(chooseProxy(proxiesOf({ HTTP_PROXY: 'plain.test' }))('https://e.test'), undefined)
  t.throws(() => proxiesOf({ HTTPS_PROXY: `ftp://me:${PASSWORD}@proxy.test` }), {
    message: /^HTTPS_PROXY: Must be[^@]*$/,
  })
  t.end()
})
