// The console in Chromium: whose name is on the screen, and what happens when it changes.
import { exportJWK, generateKeyPair, SignJWT } from 'jose'
import type { Page } from 'playwright-core'
import t from 'tap'
import { Api, dataOf } from '../support/api.js'
import { openTab } from '../support/browser.js'
import { flawsOf, press, shows } from '../support/console.js'
import { signingInAt, startBehindNginx } from '../support/nginx.js'
import { startService } from '../support/service.js'
import { approve, resultsOf } from '../support/steps.js'
import { startWorld } from '../support/world.js'

const world = await startWorld(t)
const keyOf = (name: string): string => `key-of-${name}-for-the-console`
const keys = ['root', 'ana', 'ben'].map((name) => ({ name, key: keyOf(name), role: 'admin' }))
const issuer = await generateKeyPair('ES256')
const jwks = world.actor({ json: { keys: [await exportJWK(issuer.publicKey)] } })
const jwt = { jwksUrl: world.url + jwks.path, issuer: 'idp', audience: 'stepgate' }
const { url } = await startService(t, { auth: { keys, jwt } })
const root = new Api(url, { authorization: `Bearer ${keyOf('root')}` })

async function signIn(page: Page, key: string, isRemembered = false): Promise<void> {
  await page.getByLabel('API key').fill(key)
  await page.getByLabel('Stay signed in').setChecked(isRemembered)
  await press(page, 'Sign in')
  await page.getByRole('navigation', { name: 'Sections' }).waitFor()
}

async function openApproval(page: Page, api: Api): Promise<() => Promise<unknown>> {
  const { executionId, tasks } = await api.run([approve('ok')])
  await page.goto(tasks[0]?.url ?? '')
  return async () => {
    await api.until(executionId, 'execution.completed')
    return resultsOf(await api.peek(executionId)).ok
  }
}

for (const isRemembered of [true, false]) {
  t.test(`all tabs follow a change of identity, ${isRemembered ? 'remembered' : 'for the tab'}`, async (t) => {
    const { page } = await openTab(t, url)
    const answer = await openApproval(page, root)
    await signIn(page, keyOf('ana'), isRemembered)
    const other = await page.context().newPage()
    await other.goto(`${url}/console/executions`)
    if (!isRemembered) await signIn(other, keyOf('ana'))
    await press(other, 'Sign out')
    await shows(page, 'Sign in to Stepgate')
    await signIn(other, keyOf('ben'), isRemembered)
    await shows(page, 'ben, admin')
    await press(page, 'Approve')
    t.hasStrict(await answer(), { by: 'ben' })
  })
}

t.test('a revoked key is told so, and its draft is kept', async (t) => {
  const { page } = await openTab(t, url)
  const made = dataOf(await root.post<{ keyId: string; key: string }>('/keys', { name: 'cleo', role: 'approver' }))
  const answer = await openApproval(page, root)
  await signIn(page, made.key)
  await page.getByLabel('Comment').fill('Checked twice.')
  dataOf(await root.send('DELETE', `/keys/${made.keyId}`))
  await shows(page, 'has been revoked')
  t.strictSame(await flawsOf(page, 'revoked'), [])
  await signIn(page, keyOf('ana'))
  await press(page, 'Approve')
  t.hasStrict(await answer(), { by: 'ana', comment: 'Checked twice.' })
})

t.test('a token that expires is told so', async (t) => {
  const { page } = await openTab(t, url)
  const answer = await openApproval(page, root)
  const tokenFor = (seconds: number): Promise<string> =>
    new SignJWT({ iss: 'idp', aud: 'stepgate', sub: 'dora', role: 'approver', exp: Date.now() / 1000 + seconds })
      .setProtectedHeader({ alg: 'ES256' })
      .sign(issuer.privateKey)
  await page.getByLabel('API key').waitFor()
  await signIn(page, await tokenFor(5))
  await page.getByLabel('Comment').fill('In time.')
  await shows(page, 'it has expired')
  await signIn(page, await tokenFor(600))
  await press(page, 'Approve')
  t.hasStrict(await answer(), { by: 'dora', comment: 'In time.' })
})

t.test("under a gateway's path, a change of its user stops an answer in the old name", async (t) => {
  const users = world.actor(({ headers: { cookie = '' } }) => ({
    headers: { 'x-user': cookie.replace('user=', ''), 'x-role': 'editor' },
  }))
  const gateway = await startBehindNginx(
    t,
    { auth: { proxy: { userHeader: 'x-user', roleHeader: 'x-role' } }, server: { trustProxy: ['127.0.0.1'] } },
    signingInAt(world.url + users.path),
  )
  const { page, troubles } = await openTab(t, gateway)
  const become = (value: string): Promise<void> => page.context().addCookies([{ name: 'user', value, url: gateway }])
  await become('eve')
  const answer = await openApproval(page, new Api(gateway, { cookie: 'user=eve' }))
  await page.getByLabel('Comment').fill('Fine.')
  await shows(page, 'eve, editor')
  t.equal(await page.getByRole('button', { name: 'Sign out' }).count(), 0)
  await become('finn')
  await press(page, 'Approve')
  await shows(page, 'You are now finn')
  await press(page, 'Approve')
  t.hasStrict(await answer(), { by: 'finn', comment: 'Fine.' })
  t.strictSame(troubles, [])
})
