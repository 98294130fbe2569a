// The manual's tables and snippets, held against the product.
import { execFile } from 'node:child_process'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { promisify } from 'node:util'
import { validate } from 'dockerfile-utils'
import t from 'tap'
import { loadConfiguration } from '#src/configuration/load.js'
import { ConfigurationFile } from '#src/configuration/schema.js'
import { SCHEME_NAMES } from '#src/hooks/schema.js'
import { ROLES } from '#src/kernel/actor.js'
import { ERRORS } from '#src/kernel/errors.js'
import { FAULT_KINDS } from '#src/kernel/faults.js'
import { DEFAULT_LIMITS } from '#src/kernel/limits.js'
import { packagePath } from '#src/kernel/package.js'
import { ALERT_NAMES } from '#src/monitoring/schema.js'
import { dataOf } from '../support/api.js'
import { plainNode } from '../support/process.js'
import { startService, writeFiles } from '../support/service.js'
import { YES } from '../support/steps.js'

const read = (path: string): string => readFileSync(packagePath(path), 'utf8')
const pages = [
  'README.md',
  ...readdirSync(packagePath('docs'), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
]
/** A YAML snippet whose first line names a file. The guides' are run by test/guides/. */
const snippets = pages
  .filter((page) => !page.startsWith('docs/guides/'))
  .flatMap((page) =>
    [...read(page).matchAll(/^```yaml\n# (\S+)\n([^]*?)^```/gm)].map(([, name = '', text = '']) => ({ name, text })),
  )

/** The cells of each row that begins with code, from `heading` to the next one. */
function rowsUnder(page: string, heading: string): string[][] {
  const section = read(`docs/${page}.md`)
    .split(/^## /m)
    .find((each) => each.startsWith(`${heading}\n`))
  return (section?.match(/^\| `.*(?= \|$)/gm) ?? []).map((row) =>
    row
      .slice(1)
      .split('|')
      .map((cell) => cell.trim()),
  )
}
const codeIn = (text = ''): string[] => [...text.matchAll(/`([^`]+)`/g)].map(([, code = '']) => code)
const namesUnder = (page: string, heading: string): string[] =>
  rowsUnder(page, heading).flatMap(([first]) => codeIn(first))

/** Every key that a schema allows, as a path. Lists and dictionaries add nothing to it. */
function keysOf(schema: unknown): string[] {
  if (typeof schema !== 'object' || schema === null) return []
  const { properties = {}, ...rest } = schema as { properties?: object }
  const named = Object.entries(properties).flatMap(([key, inner]) => [
    key,
    ...keysOf(inner).map((path) => `${key}.${path}`),
  ])
  return [...new Set([...named, ...Object.values(rest).flatMap(keysOf)])]
}

t.test('the run with curl prints what its page says', async (t) => {
  const api = await startService(t)
  const script = [...read('docs/api.md').matchAll(/^```bash\n([^]*?)^```/gm)].map(([, block]) => block).join('')
  const { stdout } = await promisify(execFile)('bash', ['-c', script.replace('http://127.0.0.1:3000', api.url)], {
    cwd: packagePath(''),
    env: { PATH: process.env.PATH },
  })
  t.strictSame(stdout.trimEnd().split('\n'), script.match(/(?<=^# ).*/gm))
})

t.test("the README's workflow is the shipped one", async (t) => {
  t.match(read('README.md'), `\`\`\`yaml\n${read('config/workflows/checked-answer.yaml')}\`\`\``)
})

t.test("the hooks' example runs", async (t) => {
  const [, settings = '', workflow = '', script = ''] =
    /^```yaml\n([^]*?)^```\s+```yaml\n([^]*?)^```\s+```bash\n([^]*?)^```/m.exec(read('docs/hooks.md')) ?? []
  const env = { PATH: process.env.PATH, SHOP_KEY: 'the key of the shop' }
  const { hooks } = loadConfiguration(join(writeFiles({ 'stepgate.yaml': settings }), 'stepgate.yaml'), env)
  const files = { 'docs/workflows/thank-you.yaml': workflow }
  const api = await startService(t, { hooks, definitions: ['docs'] }, { files })
  const { stdout } = await promisify(execFile)('bash', ['-c', script.replace('http://127.0.0.1:3000', api.url)], {
    env,
  })
  t.hasStrict(await api.rested(/exec-\w+/.exec(stdout)?.[0] ?? stdout), {
    labels: { order: '1042' },
    stepResults: { note: { result: 'Thank you, Ana.' } },
  })
  t.strictSame(namesUnder('hooks', 'Schemes').slice(1), SCHEME_NAMES)
})

t.test("the client's example runs", async (t) => {
  const [, script = ''] = /^```ts\n([^]*?)^```/m.exec(read('docs/client.md')) ?? []
  const env = { PATH: process.env.PATH, STEPGATE_URL: (await startService(t)).url }
  const words = plainNode(['--input-type=module', '--eval', script])
  t.match((await promisify(execFile)('sh', words, { cwd: packagePath(''), env })).stdout, /execution\.completed\n$/)
})

t.test('the definitions in the docs work', async (t) => {
  const files = Object.fromEntries(
    snippets.filter(({ name }) => name.includes('/')).map(({ name, text }) => [`docs/${name}`, text]),
  )
  const api = await startService(t, { definitions: [packagePath('config'), 'docs'] }, { files })
  const drafting = await api.execute('release-note', { inputs: { changes: ['Faster'] } })
  const approving = await api.answer(drafting.tasks[0], { result: '# News\n\nIt is faster.' })
  t.equal((await api.answer(approving.tasks[0], YES)).finalResult, '# News\n\nIt is faster.')
  t.strictSame((await api.execute('route', { inputs: { tags: ['outage'], priority: 1 } })).finalResult, {
    urgent: { count: 1, line: 'Tags: outage' },
  })
  t.strictSame((await api.evaluate('support-reply', 'Hello.', { name: 'Customer' })).hints, [
    'Address the customer as Customer.',
  ])
  t.match(dataOf(await api.post('/prompts/translate/render', { inputs: { content: 'Hi' } })).messages, [
    {},
    { content: /French/ },
  ])
  t.hasStrict(
    dataOf(
      await api.post('/envelopes/support/render', { variables: { thread: 'word '.repeat(9000), prompt: 'Help' } }),
    ),
    { finalContent: 'Help', trimmed: ['thread'] },
  )
  t.match(dataOf(await api.post('/templates/review/generate', { data: { verdict: 'accept', issues: [] } })), {
    templateResponse: { template: { issues: '{{FINDINGS}}' } },
  })
})

t.test('the configurations in the docs load', async (t) => {
  for (const { name, text } of snippets.filter((snippet) => snippet.name === 'stepgate.yaml')) {
    const keys = [...text.matchAll(/\$\{(\w*(?:KEY|TOKEN)\w*)\}/g)].map(([, key = '']) => [key, key] as const)
    const environment = { ...Object.fromEntries(keys), WEBHOOK_SECRET: 'whsec_c2VjcmV0' }
    t.doesNotThrow(() => loadConfiguration(join(writeFiles({ [name]: text }), name), environment))
  }
})

t.test('the image starts only with a key', async (t) => {
  t.strictSame(validate(read('Dockerfile')), [])
  const settings = [...read('Dockerfile').matchAll(/(STEPGATE_\w+)=(\S+)/g)]
  const environment = Object.fromEntries(settings.map(([, name = '', value]) => [name, value]))
  t.throws(() => loadConfiguration(undefined, environment), /STEPGATE_ADMIN_KEY/)
  t.doesNotThrow(() => loadConfiguration(undefined, { ...environment, STEPGATE_ADMIN_KEY: 'key' }))
})

t.test('the tables of errors, roles and alerts are complete', async (t) => {
  t.strictSame(
    rowsUnder('api', 'Errors').map(([code, statuses]) => [code, statuses]),
    Object.entries(ERRORS).map(([code, { statuses }]) => [`\`${code}\``, statuses.join(', ')]),
  )
  t.strictSame(
    FAULT_KINDS.filter((kind) => !read('docs/workflows.md').includes(`\`${kind}\``)),
    [],
  )
  t.strictSame(namesUnder('access', 'Roles'), ROLES)
  t.strictSame(namesUnder('monitoring', 'Alerts'), ALERT_NAMES)
})

t.test('the tables of the configuration have every key, variable and limit', async (t) => {
  const rows = rowsUnder('configuration', '# Configuration').map(([first, , meaning]) => ({
    key: codeIn(first)[0]?.replace(/\.<.*>$/, '') ?? '',
    inner: codeIn(meaning),
  }))
  const keys = keysOf(ConfigurationFile).filter((key) => !key.startsWith('limits'))
  const documented = rows.flatMap(({ key, inner }) => [
    key,
    key.split('.')[0],
    ...inner.map((each) => `${key}.${each}`),
  ])
  t.strictSame(
    {
      missing: keys.filter((key) => !documented.includes(key)),
      unknown: rows.filter(({ key }) => !keys.includes(key)),
    },
    { missing: [], unknown: [] },
  )

  const source = ['configuration/environment', 'configuration/load', 'cli/ownership', 'cli/program'].map((file) =>
    read(`src/${file}.ts`),
  )
  t.strictSame(
    namesUnder('configuration', 'Environment')
      .filter((name) => !name.startsWith('OTEL_'))
      .toSorted(),
    [...new Set(source.join().match(/\bSTEPGATE_\w+|\b[A-Z]+_API_KEY/g))].toSorted(),
  )

  t.strictSame(
    rowsUnder('configuration', 'Limits').map(([key, value = '']) => [
      codeIn(key)[0],
      parseInt(value, 10) * (value.endsWith(' MiB') ? 2 ** 20 : 1),
    ]),
    Object.entries(DEFAULT_LIMITS),
  )
})

t.test('the table of metrics has those that are served', async (t) => {
  const api = await startService(t)
  const served = await (await fetch(`${api.url}/metrics`)).text()
  t.strictSame(namesUnder('monitoring', 'Metrics'), served.match(/(?<=^# TYPE )stepgate_\w+/gm))
})

t.test('every link leads somewhere', async (t) => {
  const targets = pages.flatMap((page) =>
    (read(page).match(/(?<=\]\()(?!http)[^)#]+/g) ?? []).map((link) => join(dirname(page), link)),
  )
  t.strictSame(
    [
      targets.filter((target) => !existsSync(packagePath(target))),
      pages.filter((page) => page !== 'README.md' && !targets.includes(page)),
    ],
    [[], []],
  )
})

t.test('every link to a heading finds it', async (t) => {
  const anchorsOf = (page: string): string[] =>
    (read(page).match(/(?<=^#+ ).*/gm) ?? []).map((heading) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    )
  const broken = pages.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!http)([^)#]*)#([^)]+)\)/g)]
      .filter(([, file, anchor = '']) => !anchorsOf(file ? join(dirname(page), file) : page).includes(anchor))
      .map(([link]) => `${page} ${link}`),
  )
  t.strictSame(broken, [])
})
