import { exportJWK, generateKeyPair, type JWTPayload, SignJWT } from 'jose'
import t from 'tap'
import type { AuditEntry } from '#src/access/schema.js'
import { loadConfiguration } from '#src/configuration/load.js'
import { AUTH, bearer, holding, withKey } from '../support/access.js'
import { Api, dataOf, refusalOf } from '../support/api.js'
import { startService, storedText, writeConfiguration } from '../support/service.js'
import { startWorld } from '../support/world.js'

const world = await startWorld(t)

t.test('a key is shown once, outlives a restart, and ends with its streams when revoked', async (t) => {
  const service = await startService(t, { auth: AUTH })
  const { key, keyId } = await withKey(service, { role: 'viewer' })
  await service.restart()
  const [admin, viewer] = [holding(service), holding(service, key)]
  t.notMatch(JSON.stringify(await admin.list('/keys')) + storedText(service.folder), key)
  const stream = await fetch(`${service.url}/events`, { headers: { ...bearer(key), accept: 'text/event-stream' } })
  dataOf(await admin.send('DELETE', `/keys/${keyId}`))
  t.strictSame([stream.status, await stream.text()], [200, ''])
  const refused = await viewer.get('/workflows')
  t.match([refusalOf(refused), refused.headers.get('www-authenticate')], [/^401 INVALID_API_KEY/, /^Bearer/])
})

t.test("a token is checked against its issuer's keys", async (t) => {
  const [issuers, forgers] = [await generateKeyPair('ES256'), await generateKeyPair('ES256')]
  const jwks = world.actor({ status: 500 }, { json: { keys: [await exportJWK(issuers.publicKey)] } })
  const jwt = { jwksUrl: world.url + jwks.path, issuer: 'idp', audience: 'stepgate', roleClaim: 'realm.roles' }
  const service = await startService(t, { auth: { jwt } })
  const good = {
    iss: 'idp',
    aud: 'stepgate',
    sub: 'deployer',
    exp: Date.now() / 1000 + 600,
    realm: { roles: ['x', 'admin'] },
  }
  async function caller(claims: JWTPayload, { privateKey } = issuers): Promise<Api> {
    return holding(
      service,
      await new SignJWT({ ...good, ...claims }).setProtectedHeader({ alg: 'ES256' }).sign(privateKey),
    )
  }
  const deployer = await caller({})
  t.match(refusalOf(await deployer.get('/audit')), /^503 UNAVAILABLE/, 'an outage of the issuer is no refusal')
  await deployer.post('/backups')
  t.hasStrict(await deployer.list<AuditEntry>('/audit'), [{ actor: 'deployer', operation: 'create_backup' }])

  const unsigned = [{ alg: 'none' }, good].map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
  const flawed = [{ iss: 'other' }, { aud: 'other' }, { exp: 1 }, { exp: undefined }, { sub: undefined }]
  const refused = [await caller({}, forgers), holding(service, `${unsigned.join('.')}.`)]
  for (const each of [...refused, ...(await Promise.all(flawed.map((claims) => caller(claims))))])
    t.match(refusalOf(await each.get('/workflows')), /^401 INVALID_API_KEY The token is refused/)
  t.match(refusalOf(await (await caller({ realm: {} })).get('/workflows')), /^403 .*none of Stepgate's roles/)
})

t.test("a gateway's headers are believed from its address alone", async (t) => {
  const auth = { proxy: { userHeader: 'X-User', roleHeader: 'X-Role' } }
  const headers = { 'x-user': 'deployer', 'x-role': 'editor' }
  const behind = async (trustProxy: string[] | false): Promise<Api> =>
    new Api((await startService(t, { auth, server: { trustProxy } })).url, headers)
  const [vouched, forged] = [await behind(['127.0.0.0/8']), await behind(['10.1.2.3'])]
  t.strictSame([(await vouched.get('/tools')).status, (await vouched.get('/audit')).status], [200, 403])
  t.equal((await forged.get('/tools', { 'x-forwarded-for': '10.1.2.3' })).status, 401)
  t.equal((await (await behind(false)).get('/tools')).status, 401)
  t.match(refusalOf(await vouched.post('/gates', {}, { 'sec-fetch-site': 'cross-site' })), /^403 .*another site/)
})

t.test('settings that would leave the door open stop the start', async (t) => {
  const load = (settings: Record<string, unknown>, environment = {}) =>
    loadConfiguration(writeConfiguration(settings), environment)
  t.throws(() => load({ server: { trustProxy: true } }), /would believe anyone/)
  t.throws(
    () => load({ auth: { keys: [...AUTH.keys, { ...AUTH.keys[0], name: 'twin' }] } }),
    /same key as that of "ops"/,
  )
  t.hasStrict(load({ auth: 'none', server: { host: '0.0.0.0' } }, { STEPGATE_ADMIN_KEY: 'k' }).auth, {
    keys: [{ key: 'k', role: 'admin' }],
  })
})

t.test('each credential has its own rate, and probes have none', async (t) => {
  const service = await startService(t, { auth: AUTH, rateLimit: { max: 2, window: 3_600_000 } })
  const viewer = await withKey(service, { role: 'viewer' })
  t.hasStrict(await viewer.get('/gates'), { rate_limit: { allowed: true, remaining: 1, identifier: 'app' } })
  await viewer.get('/gates')
  const refused = await viewer.get('/gates')
  t.hasStrict(refused, { status: 429, error: { retryable: true }, rate_limit: { allowed: false, remaining: 0 } })
  t.ok(Number(refused.headers.get('retry-after')) > 3000)
  t.strictSame([(await viewer.get('/health')).status, (await holding(service).get('/gates')).status], [200, 200])
})
