// A command calls the service in its own process without a socket, and loads the routes only if another process calls.
import { execFile } from 'node:child_process'
import { cpSync, readFileSync, symlinkSync } from 'node:fs'
import { connect } from 'node:net'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { promisify } from 'node:util'
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import Sqlite from 'better-sqlite3'
import { pino } from 'pino'
import t from 'tap'
import { type Client, createClient, type StepgateError } from '#src/client/index.js'
import { fingerprintOf, SHIPPED_FINGERPRINT } from '#src/definitions/shipped.js'
import { packagePath } from '#src/kernel/package.js'
import { current } from '../mcp/clients.js'
import { bareEnvironment, plainNode, runCommand } from '../support/process.js'
import { type Service, startService, writeConfiguration, writeFiles } from '../support/service.js'
import { approve, value } from '../support/steps.js'

const KEY = 'the-key-of-this-test-admin'
const settings = { auth: { keys: [{ name: 'admin', key: KEY, role: 'admin' }] }, limits: { bodyBytes: 100_000 } }
const api = await startService(t, settings, { purpose: 'command' })
const within = ({ url, app }: Service, apiKey = KEY): Client =>
  createClient({ baseUrl: url, apiKey, fetch: app?.fetch, retries: 0, reconnectMs: 0 })
const outside = ({ url }: Service, apiKey = KEY): Client => createClient({ baseUrl: url, apiKey, retries: 0 })

async function outcomeOf(reply: Promise<{ data: unknown; operation_id: string }>): Promise<unknown> {
  return reply.then(
    ({ data, operation_id }) => [operation_id, data],
    ({ status, envelope }: StepgateError) => [envelope.operation_id, status, envelope.error],
  )
}

async function startWaiting(client: Client): Promise<string> {
  await client.applyDefinitions({ workflows: [{ id: 'waits', steps: [value('a', 1), approve('b')] }] } as never)
  return (await client.minimal.executeWorkflow({ workflowId: 'waits', wait: 20_000 })).data.executionId
}

t.test('it gets the answers and the refusals that another process gets', async (t) => {
  const executionId = await startWaiting(within(api))
  const calls: ((client: Client) => Parameters<typeof outcomeOf>[0])[] = [
    (client) => client.getGate({ gateId: 'valid-json', revision: 1 }),
    (client) => client.listGates({ per_page: 2 }),
    (client) => client.listEvents({ executionId }),
    (client) => client.listTasks({}),
    (client) => client.getGate({ gateId: 'a/b c' }),
    (client) => client.getGate({ gateId: 'absent' }),
    (client) => client.listGates({ per_page: 0 }),
    (client) => client.createWorkflow({ definition: { id: 'slip' } } as never),
    (client) => client.evaluateGate({ gateId: 'valid-json', context: { content: 'x'.repeat(100_000) } }),
  ]
  for (const call of calls)
    for (const key of [KEY, 'a-key-that-nobody-was-given'])
      t.strictSame(await outcomeOf(call(within(api, key))), await outcomeOf(call(outside(api, key))), String(call))
})

t.test('a stream goes on to its end, and stops for a reader who leaves', async (t) => {
  const client = within(api)
  const executionId = await startWaiting(client)
  const leaving = new AbortController()
  await t.rejects(
    async () => {
      for await (const { type } of client.stream.listEvents({ executionId }, { signal: leaving.signal }))
        if (type === 'task.created') leaving.abort()
    },
    { name: 'AbortError' },
  )
  const types = []
  for await (const { type } of client.stream.listEvents({ executionId })) {
    types.push(type)
    if (type === 'task.created') await client.cancelExecution({ executionId })
  }
  t.strictSame([types[0], types.at(-1)], ['execution.started', 'execution.cancelled'])
})

t.test('each call lets the event loop turn, as one over a socket does', async (t) => {
  let hasTurned = false
  setImmediate(() => (hasTurned = true))
  await within(api).getIdentity()
  t.ok(hasTurned)
})

t.test("an MCP client's subscription does not hold up its stop", async (t) => {
  const brief = await startService(t, {}, { purpose: 'command' })
  await current(t, new StreamableHTTPClientTransport(new URL(`${brief.url}/mcp`)))
  const startedAt = performance.now()
  await brief.app?.close(10_000)
  brief.app = undefined
  t.ok(performance.now() - startedAt < 9000)
})

t.test('once it has stopped, it refuses', async (t) => {
  const brief = await startService(t, settings, { purpose: 'command' })
  const client = within(brief)
  await brief.stop()
  await t.rejects(client.listGates({}), { status: 503 })
})

t.test('a caller whom it had not yet accepted when it stopped is told to try again', async (t) => {
  const brief = await startService(t, {}, { purpose: 'command' })
  const replies = [1, 2, 3].map(() => {
    const socket = connect(Number(new URL(brief.url).port), '127.0.0.1')
    socket.write('GET /gates HTTP/1.1\r\nhost: localhost\r\nconnection: close\r\n\r\n')
    return text(socket)
  })
  // The sockets connect in this tick, and no turn of the event loop has accepted them.
  await new Promise((resolve) => process.nextTick(resolve))
  await brief.app?.close()
  brief.app = undefined
  for (const reply of await Promise.all(replies)) t.match(reply, /^HTTP\/1.1 503/)
})

t.test('the cause of an internal error is shown, under the id that the message gives', async (t) => {
  const damaged = await startService(t)
  await damaged.execute(await damaged.addWorkflow([value('a', 1)]))
  const db = new Sqlite(join(damaged.folder, 'test.db'))
  db.prepare('update executions set summary = ?').run('{')
  db.close()
  const remote = await runCommand(['executions', '--url', damaged.url])
  t.match(remote, { status: 1, err: /^Something went wrong.*\nerror_id: err-\w+\n$/ })

  await damaged.stop()
  const { status, out, err } = await runCommand(['executions', '--json', '-c', damaged.configPath])
  const { error_id: errorId } = JSON.parse(out) as { error_id: string }
  t.equal(status, 1)
  t.match(err, new RegExp(`^Log: the cause of ${errorId}\\n +SyntaxError: .*JSON[^]* at [^]*error_id: ${errorId}\\n$`))
})

t.test('a check loads neither the server nor a package that it does not use', async (t) => {
  const NODE_DEBUG = 'module'
  const { status, err } = await runCommand(['check', 'no-leaked-secrets', '-c', writeConfiguration()], 'Hello.', {
    NODE_DEBUG,
  })
  t.equal(status, 0)
  t.match(err, /node_modules\/better-sqlite3\//)
  t.notMatch(err, /node_modules\/(?:fastify|piscina|markdown-it|re2js|kysely|ajv)\//)
})

t.test('the shipped definitions pass the review that a start spares them', async (t) => {
  const folder = packagePath('config')
  t.hasStrict(await runCommand(['validate', folder, '-c', writeConfiguration({ definitions: [] })]), { status: 0 })
  await t.resolves(startService(t, {}, { logger: pino({ level: 'debug' }, { write: () => {} }) }))
  const db = new Sqlite(join(api.folder, 'test.db'), { readonly: true })
  t.teardown(() => void db.close())
  const files = db.prepare<[], { digest: string }>('select digest from definition_files').all()
  t.equal(SHIPPED_FINGERPRINT, fingerprintOf(files), 'src/definitions/shipped.ts has the fingerprint of config/')
})

t.test('a file that is added to the shipped definitions is reviewed', async (t) => {
  const loop = { id: 'loop', steps: [value('a', 1, { needs: ['a'] })] }
  const copy = writeFiles({ 'config/workflows/loop.json': loop })
  for (const name of ['package.json', 'config', 'migrations', 'dist'])
    cpSync(packagePath(name), join(copy, name), { recursive: true })
  symlinkSync(packagePath('node_modules'), join(copy, 'node_modules'))
  const words = plainNode([join(copy, 'dist/main.js'), 'triggers'])
  await t.rejects(promisify(execFile)('sh', words, { env: bareEnvironment() }), /loop\.json:\d+: .*in a cycle/)
})

t.test('the bundle ships with the licences of the packages in it', async (t) => {
  t.match(
    readFileSync(packagePath('dist/bundle/LICENSES.txt'), 'utf8'),
    /^kysely \S+ \(MIT\)\n\n[^]*Permission is hereby granted/m,
  )
})
