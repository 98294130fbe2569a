// A case's inputs that are files beside its suite.
import t from 'tap'
import { dataOf, type Json } from '../support/api.js'
import { urlOf } from '../support/scans.js'
import { startService } from '../support/service.js'
import { value } from '../support/steps.js'

const FILES = {
  'own/workflows/w.json': { id: 'w', steps: [value('a', 1)] },
  'own/suites/scans/a.pdf': '%PDF-1.4',
  'own/suites/empty.pdf': '',
  'own/suites/large.pdf': 'x'.repeat(40_000),
  'own/suites/more.jsonl': '{"files": {"scan": "scans/a.pdf"}}',
}

function startWith(cases: Json[], more?: Json): ReturnType<typeof startService> {
  const files = { ...FILES, 'own/suites/s.json': { id: 's', workflowId: 'w', cases, ...more } }
  return startService(t, { definitions: ['own'], limits: { bodyBytes: 100_000 } }, { files })
}

t.test('the stored suite has the files as inputs', async (t) => {
  const given = { inputs: { n: 1 }, files: { scan: 'scans/a.pdf', pages: ['scans/a.pdf'] } }
  const api = await startWith([given], { casesFile: 'more.jsonl' })
  const scan = urlOf('application/pdf', '%PDF-1.4')
  const { cases } = dataOf(await api.get('/suites/s')).definition as Json
  t.strictSame(cases, [{ inputs: { n: 1, scan, pages: [scan] } }, { inputs: { scan } }])
})

t.test('an input in JSON or YAML is not taken for a suite', async (t) => {
  const files = {
    ...FILES,
    'own/suites/order.json': '{"order": 1}',
    'own/suites/scans/bad.yaml': 'a: [',
    'own/suites/s.json': { id: 's', workflowId: 'w', cases: [{ files: { a: 'order.json', b: 'scans/bad.yaml' } }] },
  }
  const api = await startService(t, { definitions: ['own'] }, { files })
  t.hasStrict(dataOf(await api.get('/suites/s')).definition, {
    cases: [{ inputs: { a: urlOf('application/json', '{"order": 1}') } }],
  })
})

t.test('a file that cannot be used is named with its case and the cause', async (t) => {
  const slips: [Json, RegExp][] = [
    [{ files: { scan: 'gone.pdf' } }, /s\.json:\d+: \/cases\/0\/files\/scan: There is no file "gone.pdf"/],
    [{ files: { scan: '../workflows/w.json' } }, /1\/files\/scan: Must name a file in the suite's own folder/],
    [{ files: { scan: 'empty.pdf' } }, /2\/files\/scan: The file "empty.pdf" is empty/],
    [{ files: { scan: 'scans' } }, /3\/files\/scan: EISDIR/],
    [{ files: { scan: [7] } }, /4\/files\/scan: Must name a file, or a list/],
    [{ files: 'scans/a.pdf' }, /5\/files: Must give a file for each input/],
    [{ files: { scan: 'scans/a.pdf' }, inputs: { scan: 1 } }, /6\/files\/scan: Is also under `inputs`/],
    [{ files: { scan: ['large.pdf', 'large.pdf'] } }, /7\/files\/scan: As base64.*limits\.bodyBytes/],
  ]
  const refusal = await startWith(slips.map(([given]) => given)).then(() => 'It started.', String)
  for (const [, message] of slips) t.match(refusal, message)
})
