// The manual's tables and snippets, held against the product.
import { execFile } from 'node:child_process'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { promisify } from 'node:util'
import { validate } from 'dockerfile-utils'
import t from 'tap'
import { loadConfiguration } from '#src/configuration/load.js'
import { ConfigurationFile } from '#src/configuration/schema.js'
import { ERRORS } from '#src/kernel/errors.js'
import { FAULT_KINDS } from '#src/kernel/faults.js'
import { DEFAULT_LIMITS } from '#src/kernel/limits.js'
import { packagePath } from '#src/kernel/package.js'
import { dataOf } from '../support/api.js'
import { startService, writeFiles } from '../support/service.js'
import { YES } from '../support/steps.js'

const read = (path: string): string => readFileSync(packagePath(path), 'utf8')
const pages = ['README.md', ...readdirSync(packagePath('docs')).map((name) => `docs/${name}`)]
/** A YAML snippet whose first line names a file. */
const snippets = pages.flatMap((page) =>
  [...read(page).matchAll(/^```yaml\n# (\S+)\n([^]*?)^```/gm)].map(([, name = '', text = '']) => ({ name, text })),
)

t.test("the README's commands print what it says they do", async (t) => {
  const api = await startService(t)
  const script = [...read('README.md').matchAll(/^```bash\n([^]*?)^```/gm)].map(([, block]) => block).join('')
  const { stdout } = await promisify(execFile)('bash', ['-c', script.replace('http://127.0.0.1:3000', api.url)], {
    cwd: packagePath(''),
    env: { PATH: process.env.PATH },
  })
  t.strictSame(stdout.trimEnd().split('\n'), script.match(/(?<=^# ).*/gm))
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

t.test('the configurations in the docs and in the image load', async (t) => {
  for (const { name, text } of snippets.filter((snippet) => snippet.name === 'stepgate.yaml')) {
    t.doesNotThrow(() => loadConfiguration(join(writeFiles({ [name]: text }), name), { CRM_TOKEN: 'x' }))
  }
  t.equal(loadConfiguration(packagePath('config/container.yaml'), { STEPGATE_HOST: '0.0.0.0' }).auth, 'none')
  t.strictSame(validate(read('Dockerfile')), [])
})

t.test('the tables are complete', async (t) => {
  const errors = Object.entries(ERRORS).map(([code, { statuses }]) => `${code} ${statuses.join(', ')}`)
  t.strictSame(
    [...read('docs/api.md').matchAll(/^\| `([A-Z_]+)` +\| ([\d, ]*\d)/gm)].map(
      ([, code, statuses]) => `${code} ${statuses}`,
    ),
    errors,
  )
  const missingFrom = (page: string, names: readonly string[]): string[] =>
    names.filter((name) => !read(page).includes(`\`${name}`))
  t.strictSame(
    missingFrom('docs/configuration.md', [
      ...Object.keys(ConfigurationFile.properties),
      ...Object.keys(DEFAULT_LIMITS),
    ]),
    [],
  )
  t.strictSame(missingFrom('docs/workflows.md', FAULT_KINDS), [])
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
