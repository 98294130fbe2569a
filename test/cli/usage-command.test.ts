import t from 'tap'
import { type Ending, runCommand } from '../support/process.js'
import { startService } from '../support/service.js'
import { ask } from '../support/steps.js'
import { startWorld } from '../support/world.js'

const world = await startWorld(t)
const [priced, unpriced] = [world.actor({ text: 'Yes', tokens: [1000, 100] }), world.actor('No')]
const models = { [priced.model]: { inputPrice: 2, outputPrice: 8 } }
const api = await startService(t, { ...world.settings, models })
const usage = (...words: string[]): Promise<Ending> => runCommand(['usage', ...words, '--url', api.url])
const [paid, free] = [await api.addWorkflow([ask('a', priced, 'A')]), await api.addWorkflow([ask('a', unpriced, 'A')])]
for (const team of ['red', 'red', 'blue']) await api.execute(paid, { labels: { team } })
await api.execute(free)

t.test('it shows each group, and a total that includes the rows which it leaves out', async (t) => {
  const [whole, cut] = await Promise.all([
    usage('--group-by', 'label:team', '--since', '1h'),
    usage('--group-by', 'label:team', '--limit', '1'),
  ])
  t.strictSame(whole.out.split('\n'), [
    'TEAM    TOKENS IN  TOKENS OUT  COST',
    'red     2000       200         0.005600',
    'blue    1000       100         0.002800',
    '(none)  7          3           0.000000',
    'TOTAL   3007       303         0.008400',
    '',
  ])
  t.match(cut, { status: 0, out: /\nred .*\nTOTAL +3007 +303 +0\.008400\n$/, err: /^These are the first 1 of 3/ })
})

t.test('it explains a cost of 0, an empty table and a wrong grouping', async (t) => {
  const [costless, empty, wrong] = await Promise.all([
    usage('--workflow', free),
    usage('--until', '1h'),
    usage('--group-by', 'team'),
  ])
  t.match(costless, { status: 0, out: unpriced.model, err: /unless its model had a price/ })
  t.hasStrict(empty, { status: 0, out: '', err: 'No execution that matches has called a model.\n' })
  t.match(wrong, { status: 1, err: /^--group-by: .*"label:"/ })
})

t.test('a malformed workflow is named as an option only where it is one', async (t) => {
  for (const command of ['usage', 'tasks', 'executions', 'executions --cancel --yes']) {
    const { err } = await runCommand([...command.split(' '), '--workflow', 'a b', '--url', api.url])
    t.match(err, /^--workflow: Must be/, command)
  }
  t.notMatch((await runCommand(['triggers', 'a b', '--url', api.url])).err, '--workflow')
})
