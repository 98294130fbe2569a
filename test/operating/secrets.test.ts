import t from 'tap'
import { loadConfiguration } from '#src/configuration/load.js'
import { ADMIN_KEY, AUTH, bearer, holding } from '../support/access.js'
import { startProcess } from '../support/process.js'
import { storedText, writeConfiguration } from '../support/service.js'
import { ask, call, endOf } from '../support/steps.js'
import { PROVIDER_KEY, SERVICE_TOKEN, startWorld } from '../support/world.js'

const world = await startWorld(t)

t.test('a secret that comes back, even in pieces, is in no reply, log line or file', async (t) => {
  const service = await startProcess(t, { ...world.settings, auth: AUTH })
  const admin = holding(service)
  const pieces = [`Mine is ${PROVIDER_KEY.slice(0, 9)}`, PROVIDER_KEY.slice(9)].map((content) => ({
    delta: { content },
  }))
  const wire = [...pieces, { delta: {}, finish_reason: 'stop' }]
    .map((choice) => `data: ${JSON.stringify({ choices: [{ index: 0, ...choice }] })}\n\n`)
    .join('')
  const blurting = world.actor({ wire })
  const refusing = world.actor({ status: 401, json: { error: { message: `Bad key ${PROVIDER_KEY}` } } })
  const echoing = world.actor(({ headers }) => ({ json: headers }))
  const ended = await admin.run([ask('a', blurting, 'Hi'), call('b', echoing), ask('c', refusing, 'Hi')])
  t.match([ended.stepResults.a?.result, endOf(ended)], ['Mine is [redacted]', /^failed auth at c/])

  const chat = { model: blurting.model, stream: true, messages: [{ role: 'user', content: 'Hi' }] }
  const headers = { ...bearer(ADMIN_KEY), 'content-type': 'application/json' }
  const streamed = await (
    await fetch(`${service.url}/chat`, { method: 'POST', headers, body: JSON.stringify(chat) })
  ).text()
  t.match(streamed, '[redacted]')
  await admin.send('DELETE', `/keys/${ADMIN_KEY}`)
  const replies = [ended, await admin.list(`/executions/${ended.executionId}/attempts`), await admin.list('/audit')]
  await service.kill('SIGTERM')
  const all = JSON.stringify([replies, streamed, service.log]) + storedText(service.folder)
  t.strictSame(
    [PROVIDER_KEY.slice(9), SERVICE_TOKEN, ADMIN_KEY].filter((secret) => all.includes(secret)),
    [],
  )
})

t.test('a variable that is named like a secret is one, wherever the file puts it', async (t) => {
  const headers = { 'x-shop': '${SHOP_TOKEN}', 'x-realm': '${AUTH_REALM}' }
  const settings = { services: { shop: { ...world.settings.services.shop, headers } } }
  const service = await startProcess(t, settings, `export SHOP_TOKEN=${SERVICE_TOKEN} AUTH_REALM=customers`)
  const echoing = world.actor((visit) => ({ json: visit.headers }))
  t.hasStrict((await service.run([call('a', echoing)])).finalResult, {
    a: { 'x-shop': '[redacted]', 'x-realm': 'customers' },
  })
})

t.test('a mistake in the configuration is named without the secret in it', async (t) => {
  const mistakes = {
    '/database/url: Must be a URL that starts with postgres://.': { database: { url: 'pg://me:hunter2@db/x' } },
    '/auth/keys/0: Must be an object.': { auth: { keys: ['hunter2'] } },
    '/providers/p/apiKey: Must be text. Put it in quotes.': { providers: { p: { type: 'openai', apiKey: 12345678 } } },
  }
  for (const [complaint, settings] of Object.entries(mistakes)) {
    const path = writeConfiguration(settings)
    t.throws(() => loadConfiguration(path, {}), { message: `${path}:1: ${complaint}` })
  }
})
