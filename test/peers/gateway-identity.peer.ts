// nginx says who is calling, and the service believes nobody else.
import t from 'tap'
import { Api, refusalOf } from '../support/api.js'
import { signingInAt, startBehindNginx } from '../support/nginx.js'
import { approve, YES } from '../support/steps.js'
import { startWorld } from '../support/world.js'

const auth = { proxy: { userHeader: 'x-user', roleHeader: 'x-role' } }
const trusting = { auth, server: { trustProxy: ['127.0.0.1'] } }
const CLAIMS = { 'x-user': 'root', 'x-role': 'admin' }
const SESSIONS: Record<string, Record<string, string>> = {
  'session=1': { 'x-user': 'eve', 'x-role': 'editor' },
  'session=2': { 'x-user': 'ann', 'x-role': 'approver' },
}

const world = await startWorld(t)
const signIn = world.actor(({ headers: { cookie = '' } }) =>
  cookie in SESSIONS ? { headers: SESSIONS[cookie] } : { status: 401 },
)
const SIGNING_IN = signingInAt(world.url + signIn.path)

t.test("a signed-in caller has the gateway's name and role, whatever they claim", async (t) => {
  const url = await startBehindNginx(t, trusting, SIGNING_IN)
  const editor = new Api(url, { cookie: 'session=1' })
  const approver = new Api(url, { cookie: 'session=2', ...CLAIMS })
  const { tasks } = await editor.run([approve('sign-off')])
  t.match(refusalOf(await approver.get('/audit')), /^403 INSUFFICIENT_PERMISSIONS/)
  t.hasStrict((await approver.answer(tasks[0], YES)).stepResults, { 'sign-off': { result: { by: 'ann' } } })
})

t.test("a gateway that signs nobody in drops the caller's own claims", async (t) => {
  const url = await startBehindNginx(t, trusting)
  t.match(refusalOf(await new Api(url, CLAIMS).get('/workflows')), /^401 UNAUTHORIZED/)
})

t.test('a gateway that is not listed is not believed', async (t) => {
  const url = await startBehindNginx(t, { auth, server: { trustProxy: ['127.0.0.2'] } }, SIGNING_IN)
  t.match(refusalOf(await new Api(url, { cookie: 'session=1' }).get('/workflows')), /^401 UNAUTHORIZED/)
})
