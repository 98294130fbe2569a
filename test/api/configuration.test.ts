import { join, resolve } from 'node:path'
import Sqlite from 'better-sqlite3'
import t from 'tap'
import { loadConfiguration } from '#src/configuration/load.js'
import { packagePath, VERSION } from '#src/kernel/package.js'
import { runCommand } from '../support/process.js'
import { startService, writeConfiguration, writeFiles } from '../support/service.js'

function load(yaml: string, environment: Record<string, string> = {}): ReturnType<typeof loadConfiguration> {
  return loadConfiguration(join(writeFiles({ 'c.yaml': yaml }), 'c.yaml'), environment)
}

t.test('with no file there are defaults, and a provider for each key that is set', async (t) => {
  const configuration = loadConfiguration(undefined, { ANTHROPIC_API_KEY: 'secret', OPENAI_API_KEY: '' })
  t.hasStrict(configuration, {
    server: { host: '127.0.0.1', port: 3000 },
    defaultModel: 'caller',
    definitions: [packagePath('config')],
  })
  t.strictSame(configuration.providers, { anthropic: { type: 'anthropic', apiKey: 'secret' } })
  t.equal(load('# nothing yet\n').server.port, 3000)
})

t.test('${NAME} reads the environment, and its value stays a value', async (t) => {
  const yaml =
    'server:\n  port: ${PORT}\nproviders:\n  p: { type: openai, apiKey: "${KEY}" }\n  q: { type: openai, apiKey: "$${KEY}" }'
  const { server, providers } = load(yaml, { PORT: '81', KEY: '0123", x: ${PORT}' })
  t.strictSame([server.port, providers.p?.apiKey, providers.q?.apiKey], [81, '0123", x: ${PORT}', '${KEY}'])
  t.throws(() => load(yaml, { PORT: '81' }), /c\.yaml:4: .*variable KEY is not set/)
})

t.test('paths start at the file, and STEPGATE_ variables win', async (t) => {
  const folder = writeFiles({ 'c.yaml': 'database: { path: data/x.db }\nserver: { port: 1 }' })
  const STEPGATE_CONFIG = join(folder, 'c.yaml')
  t.equal(loadConfiguration(undefined, { STEPGATE_CONFIG }).database.path, join(folder, 'data/x.db'))
  const overridden = loadConfiguration(undefined, {
    STEPGATE_CONFIG,
    STEPGATE_PORT: '2',
    STEPGATE_DATABASE: 'y.db',
    STEPGATE_LOG_LEVEL: 'warn',
  })
  t.hasStrict(overridden, { server: { port: 2 }, database: { path: resolve('y.db') }, log: { level: 'warn' } })
  t.throws(() => loadConfiguration(undefined, { STEPGATE_PORT: 'high' }), /STEPGATE_PORT: Must be a whole number/)
})

t.test('a mistake is named with its line', async (t) => {
  t.throws(() => load('log: { level: info }\ndefaultModle: caller'), /c\.yaml:2: .*Did you mean "defaultModel"/)
  t.throws(() => load('server: { port: "80" }'), /Must be a whole number, not the text "80"/)
  t.throws(() => load('defaultModel: openai/gpt'), /provider "openai", which is not configured/)
  t.throws(() => load('providers: { p: { type: openai-compatible } }'), /Needs a `baseUrl`/)
  t.throws(() => load('models: { a/b: { inputPrice: 1 } }'), /both `inputPrice` and `outputPrice`/)
  t.throws(() => load('models: { a/b: { cachedInputPrice: 1 } }'), /`cachedInputPrice` needs `inputPrice`/)
  t.throws(() => load('models: { a/b: { inputPrice: 1, cachedInputPrice: 2, outputPrice: 3 } }'), /not be more than/)
  t.throws(() => load('database: { url: "postgres://db/x" }'), /goes with `temporal`/)
  t.throws(() => load('server: { port: ${PORT} }'), /:1: .*needs quotes/)
  t.throws(() => load('definitions: [${FOLDER}]'), /:1: .*needs quotes/)
  t.throws(() => load('temporal: {}'), /Set `database.url`/)
  t.throws(() => load('', { STEPGATE_DATABASE: 'postgres://db/x' }), /STEPGATE_DATABASE: .*goes in `database.url`/)
  t.throws(() => load('temporal: { tls: { cert: c.pem } }'), /both `cert` and `key`/)
  t.throws(() => load('server: { host: 0.0.0.0 }'), /auth: none/)
  t.throws(() => loadConfiguration('/no/such.yaml', {}), /such\.yaml: Cannot be read/)
})

t.test('the command says why it cannot start, without a stack', async (t) => {
  const service = await startService(t)
  const taken = await runCommand([
    'serve',
    '--config',
    writeConfiguration({ server: { port: Number(new URL(service.url).port) } }),
  ])
  t.match(taken, { status: 1, err: /^Stepgate cannot start\.\nCannot listen on .*Another program[^\n]*\n$/ })
  t.hasStrict(await runCommand(['--version']), { status: 0, out: `${VERSION}\n` })
  t.match(await runCommand(['srve']), { status: 2, err: /Did you mean serve/ })
})

t.test('a database from a later release, or a file that is none, is refused', async (t) => {
  const service = await startService(t)
  await service.stop()
  new Sqlite(join(service.folder, 'test.db')).exec("insert into migrations values (99, 'later')").close()
  await t.rejects(service.restart(), /test\.db\. It is in format \d+.*Upgrade/)
  writeFiles({ 'test.db': 'These are somebody’s notes, and not a database. '.repeat(20) }, service.folder)
  await t.rejects(service.restart(), /test\.db\. file is not a database/)
})
