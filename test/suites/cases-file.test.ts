// A suite's cases in a CSV or JSON Lines file, as the definition folders are read at a start.
import t from 'tap'
import { dataOf, type Json } from '../support/api.js'
import { startService } from '../support/service.js'
import { says, value } from '../support/steps.js'

const properties = {
  n: { type: 'number' },
  name: { type: 'string' },
  urgent: { type: 'boolean' },
  tags: { type: 'array' },
  tone: { type: 'string', default: 'warm' },
}
const SUBJECTS = {
  'own/workflows/w.json': { id: 'w', inputSchema: { type: 'object', properties }, steps: [value('a', 1)] },
  'own/prompts/p.json': { id: 'p', template: '{{ n }}', arguments: [{ name: 'n', type: 'integer' }] },
  'own/gates/g.json': { id: 'g', requirements: [says('tea')] },
}
type Sample = [name: string, content: string | Uint8Array, suite?: Json]

function startWith(samples: Sample[]): ReturnType<typeof startService> {
  const files = samples.flatMap(([name, content, suite = { workflowId: 'w' }]) => [
    [`own/suites/${name}`, content] as const,
    [`own/suites/${name}.json`, { id: name, casesFile: name, ...suite }] as const,
  ])
  return startService(t, { definitions: ['own'] }, { files: { ...SUBJECTS, ...Object.fromEntries(files) } })
}

t.test('every way to save a table gives the same cases', async (t) => {
  const cases = [
    {
      id: 'a',
      inputs: { n: 1.5, name: 'Zoë; "Z", Ltd\n007', urgent: true },
      metadata: { tier: '1' },
      expect: 'result',
    },
    { inputs: { name: '007', urgent: false }, metadata: { tier: '' } },
  ]
  const plain = 'id¦n¦name¦urgent¦metadata.tier¦expect\na¦1.5¦"Zoë; ""Z"", Ltd\n007"¦true¦1¦result\n¦¦007¦false¦¦\n'
  const by = (delimiter: string): string => plain.replaceAll('¦', delimiter)
  const samples: Sample[] = [
    ['commas.csv', by(',')],
    ['spaced.csv', by(', ')],
    ['tabs.tsv', by('\t')],
    ['named.csv', `sep=;\n${by(';')}`],
    ['excel.csv', `\ufeff;;;\n${by(';').replace('true', 'TRUE')};;;;;\n\n`.replaceAll('\n', '\r\n')],
    ['capitals.csv', by(',').replace('id,n,name', 'ID,N,Name').replace('expect', 'Expect')],
    ['lines.jsonl', `\ufeff${cases.map((each) => JSON.stringify(each)).join('\r\n\r\n')}`],
  ]
  const others: [Sample, Json[]][] = [
    [['list.csv', 'tags,tone,other\n"[1, 2]",,3'], [{ inputs: { tags: [1, 2], other: '3' } }]],
    [
      ['prompt.csv', 'n\n4', { promptId: 'p', cases: [{ id: 'own' }] }],
      [{ id: 'own' }, { inputs: { n: 4 } }],
    ],
    [
      ['totals.csv', 'id,n,name\na,0.1,x\nb,0.2,y\nTotal,0.3,2'],
      [
        { id: 'a', inputs: { n: 0.1, name: 'x' } },
        { id: 'b', inputs: { n: 0.2, name: 'y' } },
      ],
    ],
    [
      ['sum.csv', 'id,n\nmin,1\nmax,2\nsum,7'],
      [
        { id: 'min', inputs: { n: 1 } },
        { id: 'max', inputs: { n: 2 } },
        { id: 'sum', inputs: { n: 7 } },
      ],
    ],
    [['code.csv', 'name,lang\nHalo,id'], [{ inputs: { name: 'Halo', lang: 'id' } }]],
    [['prose.csv', 'name\n"Send name, id, address"'], [{ inputs: { name: 'Send name, id, address' } }]],
    [['gate.csv', 'content,passes\n1,Yes', { gateId: 'g' }], [{ content: '1', passes: true }]],
  ]
  const api = await startWith([...samples, ...others.map(([sample]) => sample)])
  for (const [[name], wanted] of [...samples.map((sample) => [sample, cases] as const), ...others]) {
    const { definition } = dataOf(await api.get<{ definition: Json }>(`/suites/${name}`))
    t.strictSame([definition.cases, definition.casesFile], [wanted, undefined], name)
  }
})

t.test('what cannot be read stops the start, with its cause and its row', async (t) => {
  const refusals: [Sample, RegExp][] = [
    [['comma.csv', 'name;n\n"a\nb";1\n\nc;1,5'], /comma\.csv:5: Row 4: "n" must be a number.*"1,5"/],
    [['long.csv', 'id,name\na,b,c'], /long\.csv:2: Row 2: The cell "c" is under no heading/],
    [['short.csv', 'id,name,expect\na,b'], /short\.csv:2: Row 2: It has 2 cells/],
    [['open.csv', 'id,name\na,b\nc,"d\ne,f'], /open\.csv:3: Row 3: A quote is opened/],
    [['twice.csv', 'n,n\n1,2'], /twice\.csv:1: Row 1: Two columns are named "n"/],
    [['title.csv', 'My cases\nid;n\na;1'], /title\.csv:2: Row 2: This looks like the header/],
    [['wide.csv', 'Cases,March\nid,expect\na,false'], /wide\.csv:2: Row 2: This looks like the header/],
    [['empty.csv', 'id,n\n'], /empty\.csv:1: It holds no case/],
    [['latin.csv', Buffer.from('name\nAna\nZoë', 'latin1')], /latin\.csv:3: .*Save it as UTF-8/],
    [['twins.csv', 'id\na\na'], /twins\.csv:3: Row 3: Another case is known as "a"/],
    [['expect.csv', 'id,expect\na,result ==='], /expect\.csv:2: Row 2: \/expect: Not a valid condition/],
    [['many.csv', `n\n${'1\n'.repeat(10_001)}`], /many\.csv:10002: Row 10002: A suite may have 10000 cases/],
    [['gate.csv', 'content,passes\na,maybe', { gateId: 'g' }], /gate\.csv:2: Row 2: \/passes: /],
    [['cut.jsonl', '{}\n{"inputs":'], /cut\.jsonl:2: Each line must be a whole case/],
    [['key.jsonl', '\n{"input": {}}'], /key\.jsonl:2: .*Did you mean "inputs"/],
    [['sheet.xlsx', ''], /sheet\.xlsx\.json:1: \/casesFile: Must name a \.csv/],
    [['lost.csv', '', { workflowId: 'w', casesFile: 'gone.csv' }], /There is no file "gone\.csv"/],
    [['far.csv', '', { workflowId: 'w', casesFile: '../far.csv' }], /in the suite's own folder/],
  ]
  const message = await startWith(refusals.map(([sample]) => sample)).then(String, (error: Error) => error.message)
  for (const [[name], refusal] of refusals) t.match(message, refusal, name)
  t.equal(message.split('\n').length, refusals.length)
})
