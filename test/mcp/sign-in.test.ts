// Who may reach /mcp, and how a client finds out where to get a token.
import { once } from 'node:events'
import { type IncomingMessage, request } from 'node:http'
import {
  Client,
  ClientCredentialsProvider,
  discoverOAuthProtectedResourceMetadata,
  extractWWWAuthenticateParams,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client'
import { exportJWK, generateKeyPair, SignJWT } from 'jose'
import t from 'tap'
import { loadConfiguration } from '#src/configuration/load.js'
import { ADMIN_KEY, AUTH, bearer } from '../support/access.js'
import { startService, writeConfiguration } from '../support/service.js'
import { sending, startWire } from '../support/wire.js'

const WELL_KNOWN = '/.well-known/oauth-protected-resource'
const jwtOf = (issuer: string): object => ({
  jwt: { jwksUrl: 'http://127.0.0.1/unused', issuer, audience: 'stepgate' },
})

t.test(
  "the official client finds the identity provider from a 401, and gets in with that provider's token",
  async (t) => {
    const [provider, keys] = [await startWire(t), await generateKeyPair('ES256')]
    const issuer = provider.url
    const claims = { iss: issuer, aud: 'stepgate', sub: 'ana', role: 'viewer', exp: Date.now() / 1000 + 600 }
    const token = await new SignJWT(claims).setProtectedHeader({ alg: 'ES256' }).sign(keys.privateKey)
    const pages: Record<string, object> = {
      '/.well-known/oauth-authorization-server': {
        issuer,
        authorization_endpoint: `${issuer}/authorize`,
        token_endpoint: `${issuer}/token`,
        response_types_supported: ['code'],
      },
      '/token': { access_token: token, token_type: 'Bearer' },
      '/keys': { keys: [await exportJWK(keys.publicKey)] },
    }
    provider.answers((response, bytes) =>
      sending('application/json', JSON.stringify(pages[response.req.url ?? '']))(response, bytes),
    )
    const { url } = await startService(t, {
      auth: { jwt: { jwksUrl: `${issuer}/keys`, issuer, audience: 'stepgate' } },
    })
    const authProvider = new ClientCredentialsProvider({
      clientId: 'app',
      clientSecret: 'secret',
      expectedIssuer: issuer,
    })
    const client = new Client({ name: 'test', version: '1.0.0' })
    t.teardown(() => client.close())
    await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { authProvider }))
    t.hasStrict(await client.callTool({ name: 'list_gates' }), { isError: false })
    const asked = provider.requests.find((each) => each.url === '/token')
    t.equal(new URLSearchParams(String(asked?.bytes)).get('resource'), `${url}/mcp`)
    t.hasStrict(await discoverOAuthProtectedResourceMetadata(`${url}/mcp`), { authorization_servers: [issuer] })
  },
)

t.test("each 401 points to its own resource's metadata, under `publicUrl`", async (t) => {
  const publicUrl = 'https://gateway.example/flows'
  const { url } = await startService(t, { auth: jwtOf('https://login.example/main'), server: { publicUrl } })
  for (const [path, resource] of Object.entries({ '/mcp': '/mcp', '/sse': '/sse', '/gates': '' })) {
    for (const headers of [{}, bearer('not.a.token')]) {
      const { resourceMetadataUrl } = extractWWWAuthenticateParams(await fetch(url + path, { headers }))
      t.equal(resourceMetadataUrl?.href, publicUrl + WELL_KNOWN + resource)
    }
    for (const place of [resource, `/flows${resource}`]) {
      t.strictSame(await (await fetch(url + WELL_KNOWN + place)).json(), {
        resource: publicUrl + resource,
        resource_name: 'Stepgate',
        authorization_servers: ['https://login.example/main'],
        bearer_methods_supported: ['header'],
      })
    }
  }
  t.equal((await fetch(`${url}${WELL_KNOWN}/other`)).status, 404)
})

t.test('without `auth.jwt` there is no metadata, and an issuer that is no URL is left out', async (t) => {
  const keyed = await startService(t, { auth: AUTH })
  t.equal((await fetch(`${keyed.url}${WELL_KNOWN}/mcp`)).status, 404)
  t.equal((await fetch(`${keyed.url}/mcp`)).headers.get('www-authenticate'), 'Bearer realm="stepgate"')
  const { url } = await startService(t, { auth: jwtOf('idp') })
  t.notOk((await discoverOAuthProtectedResourceMetadata(`${url}/mcp`)).authorization_servers)
})

/** `fetch` would not send a Host of the test's choosing. */
async function statusOf(url: string, headers: Record<string, string>): Promise<number | undefined> {
  const sent = request(url, { headers: { ...bearer(ADMIN_KEY), accept: 'text/event-stream', ...headers } }).end()
  const [response] = (await once(sent, 'response')) as [IncomingMessage]
  response.destroy()
  return response.statusCode
}

for (const [name, auth] of Object.entries({ unset: undefined, none: 'none', keys: AUTH })) {
  t.test(`a foreign page cannot use MCP when \`auth\` is ${name}`, async (t) => {
    const server = { publicUrl: 'https://gateway.example/flows' }
    const { url } = await startService(t, { auth, server, mcp: { origins: ['app://desk'] } })
    const own = [{}, { origin: url }, { origin: 'https://gateway.example' }, { origin: 'app://desk' }]
    const foreign = [
      { origin: 'https://evil.example' },
      { origin: 'null' },
      { origin: 'http://127.0.0.1:1' },
      { origin: 'http://rebound.example', host: 'rebound.example' },
    ]
    for (const path of ['/mcp', '/mcp/', '/sse']) {
      const statuses = [...own, ...foreign].map((headers) => statusOf(url + path, headers as Record<string, string>))
      t.strictSame(await Promise.all(statuses), [...own.map(() => 200), ...foreign.map(() => 403)], path)
    }
    const elsewhere = [
      await statusOf(`${url}/mcp`, { host: 'stepgate.internal' }),
      await statusOf(`${url}/mcp`, { host: '[fd00::5]:3000', origin: 'http://[fd00::5]:3000' }),
      await statusOf(`${url}/gates`, { host: 'stepgate.internal', origin: 'https://stepgate.internal' }),
    ]
    t.strictSame(elsewhere, Array(3).fill(auth ? 200 : 403), 'with `auth`, other names and the API are served')
  })
}

t.test('an origin with a path is refused at the start', async (t) => {
  const path = writeConfiguration({ mcp: { origins: ['https://app.example/'] } })
  t.throws(() => loadConfiguration(path, {}), /origins.*no path/)
})
