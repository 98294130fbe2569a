// `stepgate test`.
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import type { RunReport } from '#src/executions/suite-runs/schema.js'
import { packagePath } from '#src/kernel/package.js'
import { dataOf } from '../support/api.js'
import { runCommand, startCommand } from '../support/process.js'
import { startService, writeFiles } from '../support/service.js'
import { ask, stepOf, value } from '../support/steps.js'
import { addSuite } from '../support/suites.js'
import { silence, startWorld } from '../support/world.js'

const world = await startWorld(t)
const api = await startService(t, world.settings)
const LAST = { result: '{{ previous }}' }

t.test('each shipped workflow has a suite, which passes with no key and no warning', async (t) => {
  const suites = readdirSync(packagePath('config/suites')).filter((name) => name.endsWith('.yaml'))
  t.strictSame(suites, readdirSync(packagePath('config/workflows')))
  const { status, out, err } = await runCommand(['test', packagePath('config/suites')])
  t.match([status, out], [0, /ticket-triage +latest +4\/4 +100% +51% to 100% +75%\n\n(\d+) of \1 suites passed/])
  t.notMatch(err, /Warning/)
})

t.test('files need no provider and touch no service, and a failure is told with its reason', async (t) => {
  const steps = [stepOf('prompt', 'a', { prompt: 'Hi', model: 'elsewhere/unknown' }), value('b', '{{ n | plus: 1 }}')]
  const folder = writeFiles({
    'workflows/next.json': { id: 'next', inputSchema: { properties: { n: { type: 'number' } } }, steps, ...LAST },
    'suites/lost.json': { id: 'lost', workflowId: 'nowhere', cases: [{}] },
    'suites/nexts.json': { id: 'nexts', workflowId: 'next', mocks: { a: { result: 'Hi' } }, casesFile: 'rows.csv' },
    'suites/rows.csv': 'id,n,expect\ngood,1,inputs.n == 1\n"<b>&""\u0007",2,result < 0\n',
  })
  const before = await api.list('/suites')
  const paths = readdirSync(join(folder, 'suites')).map((name) => join(folder, 'suites', name))
  const junit = join(folder, 'out/junit.xml')
  const { status, out, err } = await runCommand(['test', ...paths, '--junit', junit], '', { STEPGATE_URL: api.url })
  t.equal(status, 1)
  t.match(err, /nexts: 2 of 2 ended, 1 failed/)
  t.match(out, /nexts +latest +1\/2 +50%[^]*case <b>.*\n +Expected result < 0\. The result was: 3\n/)
  t.match(out, /lost was not run.*"nowhere" is not registered.*\nnexts failed.*minPassRate.*\n0 of 2 suites passed/)
  const xml = readFileSync(junit, 'utf8')
  t.match(xml, '<testsuites name="stepgate" tests="3" failures="1" errors="1">')
  t.match(
    xml,
    '<testcase name="&lt;b&gt;&amp;&quot;\uFFFD" classname="nexts"><failure message="Expected result &lt; 0.',
  )
  t.strictSame(await api.list('/suites'), before)

  // The cells of a suite that is applied alone are typed by the stored workflow.
  dataOf(
    await api.post('/workflows', {
      definition: JSON.parse(readFileSync(join(folder, 'workflows/next.json'), 'utf8')) as object,
    }),
  )
  t.equal((await runCommand(['apply', join(folder, 'suites/nexts.json'), '--url', api.url])).status, 0)
  t.hasStrict(dataOf(await api.get('/suites/nexts')), { definition: { cases: [{ inputs: { n: 1 } }] } })
})

t.test('a column or a row that may not be read as it was meant gets a warning', async (t) => {
  const folder = writeFiles({
    'workflows/w.json': { id: 'w', inputSchema: { properties: { 'files.count': {} } }, steps: [value('a', 1)] },
    'suites/s.json': { id: 's', workflowId: 'w', casesFile: 'rows.csv' },
    'suites/rows.csv': 'files.scan,files.count,inputs.lang\na.pdf,1,id\n',
  })
  const { status, err } = await runCommand(['test', join(folder, 'suites/s.json')])
  t.equal(status, 0)
  t.match(err, /Row 1: Warning: The column "files\.scan" is read as an input.*\.jsonl/)
  t.match(err, /Row 1: Warning: No input "inputs\.lang" is declared\. Did you mean "lang"/)
  t.match(err, /Row 2: Warning: This may be the header/)
  t.notMatch(err, 'files.count')
})

t.test('a stored suite compares models, or the newest revisions with the released', async (t) => {
  const [good, poor] = [world.actor('yes'), world.actor('no')]
  const workflowId = await api.addWorkflow([ask('a', good, 'Well?')], LAST)
  const testing = [
    'test',
    await addSuite(api, { workflowId, cases: [{ expect: "result == 'yes'" }] }),
    '--url',
    api.url,
  ]
  const compared = await runCommand([...testing, '--model', good.model, '--model', poor.model, '--repeat', '2'])
  t.match(compared, { status: 1, out: /1 regressed, 0 fixed, p = 0\.50[^]*case 1 \(.*, regressed\)/ })
  t.strictSame([good.visits.length, poor.visits.length], [2, 2])
  const { status, out } = await runCommand([...testing, '--against', 'released', '--json'])
  t.match([status, JSON.parse(out)], [0, { data: { variants: [{ name: 'released' }, { name: 'latest' }] } }])
})

t.test('files are compared with those of an earlier folder, on the new cases', async (t) => {
  const calling = (workflowId: string) => ({ id: 'top', steps: [stepOf('workflow', 'a', { workflowId })], ...LAST })
  const giving = (id: string, text: string) => ({ id, steps: [value('a', text)], ...LAST })
  const cases = ['old', 'new'].map((id) => ({ id, expect: `result == '${id}'` }))
  const folder = writeFiles({
    'main/workflows/top.json': calling('gone'),
    'main/workflows/gone.json': giving('gone', 'old'),
    'main/workflows/shared.json': giving('shared', 'old'),
    'main/workflows/renamed.json': { ...giving('renamed', 'old'), tool: { name: 'lookup', description: 'Looks.' } },
    'configured/workflows/new-name.json': {
      ...giving('new-name', 'old'),
      tool: { name: 'lookup', description: 'Looks.' },
    },
    'main/suites/tops.json': { id: 'tops', workflowId: 'top', cases: [{}] },
    'main/schemas/assessment.yaml': readFileSync(packagePath('config/schemas/ticket-assessment.yaml'), 'utf8'),
    'branch/workflows/top.json': calling('shared'),
    'branch/suites/tops.json': { id: 'tops', workflowId: 'top', minPassRate: 0.5, maxRegressions: 0, cases },
    'configured/workflows/shared.json': giving('shared', 'new'),
    'stepgate.json': { definitions: [packagePath('config'), 'configured'] },
  })
  const testing = ['test', join(folder, 'branch/suites'), '--config', join(folder, 'stepgate.json'), '--against']
  t.match(await runCommand([...testing, join(folder, 'main')]), {
    status: 1,
    out: /before +1\/2[^]*1 regressed, 1 fixed[^]*case old \(latest, regressed\)/,
  })
  t.match(await runCommand([...testing, join(folder, 'branch')]), { status: 0, err: /No definition differs/ })
  t.match(await runCommand([...testing, join(folder, 'main/suites')]), { status: 2, err: /holds only suites/ })
  t.match(await runCommand([...testing, join(folder, 'absent')]), { status: 2, err: /is neither/ })
  t.match(await runCommand(['test', 'tops', '--against', folder]), { status: 2, err: /by its path/ })
})

t.test('Ctrl-C cancels the run, and starts no other', async (t) => {
  const model = world.actor(silence)
  const suite = { workflowId: await api.addWorkflow([ask('a', model, 'Well?')]), cases: [{}] }
  const [first, second] = [await addSuite(api, suite), await addSuite(api, suite)]
  const { child, ended } = startCommand(['test', first, second, '--url', api.url])
  await model.visited()
  child.kill('SIGINT')
  t.match(await ended, { status: 1, out: /The run was cancelled\.\n.* was not run/ })
  const statusesOf = async (id: string): Promise<string[]> =>
    (await api.list<RunReport>(`/suites/${id}/runs`)).map(({ status }) => status)
  t.strictSame([await statusesOf(first), await statusesOf(second)], [['cancelled'], []])
})

t.test('options that cannot work are wrong usage', async (t) => {
  t.match(await runCommand(['test', 'a', '--repeat', '0']), { status: 2, err: /--repeat takes/ })
  t.match(await runCommand(['test', 'a.yaml', '--against', 'released']), { status: 2, err: /stepgate apply/ })
})
