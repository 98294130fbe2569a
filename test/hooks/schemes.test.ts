// The five schemes, and what a hook does with a request that it does not believe.
import { createHmac } from 'node:crypto'
import { once } from 'node:events'
import { type IncomingMessage, request } from 'node:http'
import t from 'tap'
import type { AuditEntry } from '#src/access/schema.js'
import { loadConfiguration } from '#src/configuration/load.js'
import { redactorOf } from '#src/configuration/secrets.js'
import type { Hook } from '#src/hooks/schema.js'
import { whyUnverified } from '#src/hooks/schemes.js'
import { createClient } from '#src/client/index.js'
import { ADMIN_KEY, AUTH, bearer, holding } from '../support/access.js'
import { dataOf, type Json, refusalOf } from '../support/api.js'
import { type Answer, deliver, STANDARD, standardHeaders } from '../support/hooks.js'
import { startService, storedText, writeConfiguration } from '../support/service.js'
import { value } from '../support/steps.js'

type Headers = Record<string, string>

const SECRET = 'whsec_the-secret-of-a-test'
const FORM = { 'content-type': 'application/x-www-form-urlencoded' }
const hooks = {
  desk: STANDARD,
  github: { scheme: 'github', secret: SECRET },
  stripe: { scheme: 'stripe', secret: SECRET },
  hmac: { scheme: 'hmac', secret: SECRET, header: 'X-Signature' },
  bearer: { scheme: 'bearer', secret: SECRET },
}
const service = await startService(t, { auth: AUTH, hooks, limits: { bodyBytes: 300_000, jsonValues: 1000 } })
const admin = holding(service)
const inputs = { body: '{{ body }}', headers: '{{ headers }}' }
await admin.addWorkflow([value('seen', '{{ inputs }}')], {
  triggers: Object.keys(hooks).map((hook) => ({ id: hook, hook, inputs })),
})

const hex = (text: string): string => createHmac('sha256', SECRET).update(text).digest('hex')
const post = (hook: string, body: string, headers: Headers): Promise<Answer> =>
  service.post(`/hooks/${hook}`, body, headers)
const byGitHub = (body: string, more?: Headers): Promise<Answer> =>
  post('github', body, { 'x-hub-signature-256': `sha256=${hex(body)}`, 'x-hub-signature': 'sha1=0', ...more })
const idOf = (answer: Answer): string => dataOf(answer).executions[0]?.executionId ?? ''
const seenBy = async (answer: Answer): Promise<{ body: unknown; headers: Headers }> =>
  (await admin.rested(idOf(answer))).stepResults.seen?.result as { body: unknown; headers: Headers }

function isProven(hook: Hook, body: string, headers: Headers, seconds = 0): boolean {
  return whyUnverified({ headers, bytes: Buffer.from(body) }, hook, seconds * 1000) === undefined
}

t.test("standard takes the vector of Standard Webhooks' own libraries, for five minutes either way", async (t) => {
  const hook: Hook = { scheme: 'standard', secret: 'whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw' }
  const [time, right] = [1_614_265_330, 'g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=']
  const headers = { 'webhook-id': 'msg_p5jXN8AQM9LWM0D4loKWxJek', 'webhook-timestamp': String(time) }
  const proves = (signature: string, now = time, more?: Headers): boolean =>
    isProven(hook, '{"test": 2432232314}', { ...headers, 'webhook-signature': signature, ...more }, now)
  t.strictSame(
    [-301, -300, 0, 300, 301].map((late) => proves(`v1,${right}`, time + late)),
    [false, true, true, true, false],
  )
  t.ok(proves(`v1 v1,other v1,${right} v1a,other`))
  t.strictSame(
    [`v2,${right}`, right, `v1,${right.slice(0, 8)}`, 'v1,', ''].filter((each) => proves(each)),
    [],
  )
  t.notOk(proves(`v1,${right}`, time, { 'webhook-id': 'another' }))
  t.notOk(proves(`v1,${right}`, time, { 'webhook-timestamp': String(time + 1) }))
})

t.test("github takes the vector of GitHub's docs, and hmac the second of RFC 4231", async (t) => {
  const github: Hook = { scheme: 'github', secret: "It's a Secret to Everybody" }
  const signed = { 'x-hub-signature-256': 'sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17' }
  t.strictSame([isProven(github, 'Hello, World!', signed), isProven(github, 'Hello, World?', signed)], [true, false])

  const right = '5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843'
  const proves = (signature: string): boolean =>
    isProven({ scheme: 'hmac', secret: 'Jefe', header: 'X-Mac' }, 'what do ya want for nothing?', {
      'x-mac': signature,
    })
  const spellings = [right, right.toUpperCase(), `sha256=${right}`, Buffer.from(right, 'hex').toString('base64')]
  t.strictSame([...spellings, right.slice(0, -2), `${right}zz`, ''].filter(proves), spellings)
})

t.test("stripe signs the time and the body with the secret's text, and goes by the event's id", async (t) => {
  const now = Math.floor(Date.now() / 1000)
  const send = (body: string, time: number, scheme = 'v1'): Promise<Answer> =>
    post('stripe', body, { 'stripe-signature': `t=${time},v1=${hex('old')},${scheme}=${hex(`${time}.${body}`)}` })
  const first = idOf(await send('{"id": "evt_1", "pending_webhooks": 2}', now - 60))
  t.equal(idOf(await send('{"id": "evt_1", "pending_webhooks": 1}', now)), first)
  t.not(idOf(await send('{"id": "evt_2"}', now)), first)
  t.not(idOf(await send('{"n": 1}', now)), idOf(await send('{"n": 2}', now)))
  t.strictSame([(await send('{}', now - 400)).status, (await send('{}', now, 'v0')).status], [401, 401])
})

t.test('github goes by the body, whatever id it is sent under', async (t) => {
  const first = idOf(await byGitHub('{"n": 1}', { 'x-github-delivery': 'a' }))
  t.equal(idOf(await byGitHub('{"n": 1}', { 'x-github-delivery': 'b' })), first)
  t.not(idOf(await byGitHub('{"n": 2}', { 'x-github-delivery': 'a' })), first)
  t.not(idOf(await post('hmac', '{"n": 1}', { 'x-signature': hex('{"n": 1}') })), first, 'for each hook')
})

t.test('bearer goes by Idempotency-Key, and its secret and an API key do not stand in for each other', async (t) => {
  const client = createClient({ baseUrl: service.url, apiKey: SECRET })
  const { data } = await client.deliverToHook({ name: 'bearer', body: { n: 1 } }, { idempotencyKey: 'k' })
  const send = (more?: Headers): Promise<Answer> => post('bearer', '{"n": 1}', { ...bearer(SECRET), ...more })
  t.strictSame(dataOf(await send({ 'idempotency-key': 'k' })), data)
  t.not(idOf(await send()), idOf(await send()))
  t.strictSame([(await send(bearer(ADMIN_KEY))).status, (await service.get('/me', bearer(SECRET))).status], [401, 401])
})

t.test('templates see the headers without any credential', async (t) => {
  const more = { cookie: 'a=b', 'x-event': 'push', 'x-copy': SECRET, ...bearer('no key of ours') }
  const answers = [
    await byGitHub('{"h": 1}', more),
    await post('hmac', '{}', { 'x-signature': hex('{}'), ...more }),
    await post('desk', '{}', { ...standardHeaders('h', '{}'), ...more }),
    await post('bearer', '{}', { ...more, ...bearer(SECRET) }),
  ]
  for (const { headers } of await Promise.all(answers.map(seenBy))) {
    t.notMatch(Object.keys(headers).join(), /signature|authorization|cookie/)
    t.hasStrict(headers, { 'x-event': 'push', 'x-copy': 'whsec_[redacted]' })
  }
})

t.test('a body is JSON or a form, and long integers keep their digits', async (t) => {
  const [json, exact] = ['{"id": 12345678901234567890, "to": "Grüße"}', { id: '12345678901234567890', to: 'Grüße' }]
  const bodies: [string, Headers, unknown][] = [
    [json, {}, exact],
    [` ${json}`, { 'content-type': 'text/plain' }, exact],
    [String(new URLSearchParams({ payload: json })), FORM, exact],
    ['a=1+2&b=%C3%BC&b=y&constructor=z', FORM, { a: '1 2', b: ['ü', 'y'], constructor: 'z' }],
    ['[1]', {}, [1]],
    ['', {}, {}],
  ]
  for (const [body, headers, wanted] of bodies)
    t.same(JSON.stringify((await seenBy(await byGitHub(body, headers))).body), JSON.stringify(wanted))
  t.match(refusalOf(await byGitHub('{"a":')), /^400 INVALID_FORMAT .*not valid JSON/)
  t.match(refusalOf(await byGitHub('<a/>', { 'content-type': 'text/xml' })), /^415 .*"text\/xml"/)
  t.match(refusalOf(await byGitHub('a&'.repeat(2000), FORM)), /^400 .*limits.jsonValues/)
  t.match(refusalOf(await byGitHub('['.repeat(99) + ']'.repeat(99))), /^400 .*limits.jsonDepth/)
})

t.test('what is refused gets one answer, unparsed, and is not stored. What is accepted is audited', async (t) => {
  const before = storedText(service.folder)
  const refused = [
    await post('desk', '{"a":', {}),
    await post('desk', '{"a": 2}', standardHeaders('r', '{"a": 1}')),
    await deliver(service, 'r', {}, { now: Date.now() - 400_000 }),
    await post('desk', '{}', bearer(ADMIN_KEY)),
    ...(await Promise.all(['absent', 'constructor', 'a%20b'].map((hook) => deliver(service, 'r', {}, { hook })))),
  ]
  t.match([...new Set(refused.map(refusalOf))].join('\n'), /^401 UNAUTHORIZED .*$/)
  t.match(refusalOf(await post('desk', 'x'.repeat(300_001), {})), /^413 .*limits.bodyBytes/)
  t.ok(storedText(service.folder) === before)

  const detail = idOf(await post('desk?from=shop', '{}', standardHeaders('r', '{}')))
  const [entry] = await admin.list<AuditEntry>('/audit')
  t.hasStrict(entry, { actor: 'hook:desk', operation: 'deliver_to_hook', target: '/hooks/desk', detail })
})

t.test("strangers' large bodies are bounded by what has arrived, and take nothing from the API", async (t) => {
  const api = await startService(t, { hooks, limits: { pendingBytes: 300_000 } })
  const large = { text: 'x'.repeat(200_000) }
  const headers = { 'content-length': 1_000_000, host: 'hooks.example', origin: 'https://shop.example' }
  const slow = request(`${api.url}/hooks/desk`, { method: 'POST', headers })
  slow.flushHeaders()
  t.equal((await deliver(api, 'large', large)).status, 202)
  slow.write('x'.repeat(200_000))
  let answer: Answer
  do answer = await deliver(api, 'large', large)
  while (answer.status === 202)
  t.match(refusalOf(answer), /^503 .*limits.pendingBytes/)
  t.equal((await deliver(api, 'small', {})).status, 202)
  t.equal((await api.tryWorkflow([value('a', large.text)])).status, 201)
  const [response] = (await once(slow.end('x'.repeat(800_000)), 'response')) as [IncomingMessage]
  t.equal(response.statusCode, 401, 'its Host and Origin do not matter')
  t.equal((await deliver(api, 'large', large)).status, 202)
})

t.test('a body of no stated length is taken, up to the limit', async (t) => {
  async function statusOf(body: string): Promise<unknown> {
    const sending = request(`${service.url}/hooks/desk`, { method: 'POST', headers: standardHeaders('chunks', body) })
    sending.write(body)
    const [response] = (await once(sending.end(), 'response')) as [IncomingMessage]
    return response.resume().statusCode
  }
  const sizes = [10, 200_000, 400_000]
  t.strictSame(await Promise.all(sizes.map((size) => statusOf(`["${'x'.repeat(size)}"]`))), [202, 202, 413])
})

t.test('a wrong hook stops the start without showing its secret, and secrets are redacted', async (t) => {
  const load = (settings: Json) => loadConfiguration(writeConfiguration(settings), {})
  const wrong: [Json, RegExp][] = [
    [{ scheme: 'standard', secret: 'not base64!' }, /secret: Must be "whsec_"/],
    [{ scheme: 'github', secret: ' ' }, /Must not be empty/],
    [{ scheme: 'github', secret: 987_654_321 }, /^(?!.*987654321).*secret/],
    [{ scheme: 'bearer', secret: 'geheimnißvoll' }, /ASCII/],
    [{ scheme: 'hmac', secret: SECRET }, /needs `header`/],
    [{ scheme: 'stripe', secret: SECRET, header: 'x' }, /Only "hmac"/],
    [{ scheme: 'slack', secret: SECRET }, /scheme/],
  ]
  for (const [desk, message] of wrong) t.throws(() => load({ hooks: { desk } }), message)
  t.equal(redactorOf(load({ hooks }))(`${SECRET} ${STANDARD.secret}`), 'whsec_[redacted] whsec_[redacted]')
  await t.rejects(startService(t, { mcp: { tools: ['deliver_to_hook'] } }), /no operation "deliver_to_hook"/)
})
