// What `grounded` finds in its sources, and what it does not.
import t from 'tap'
import { type Json, refusalOf } from '../support/api.js'
import { startService } from '../support/service.js'
import { requirement } from '../support/steps.js'

const api = await startService(t)
const gateWith = (criteria: Json): Promise<string> => api.addGate([requirement('grounded', criteria)])
const everyKind = await gateWith({ kinds: ['numbers', 'quotations', 'citations', 'links'] })

async function lacking(content: unknown, source: unknown, gateId = everyKind): Promise<string[]> {
  const { requirements } = await api.evaluate(gateId, content, { source })
  return requirements.flatMap(({ details }) => details.ungrounded as { text: string }[]).map(({ text }) => text)
}

const SHOPS = [
  'There are 112 shops. "We will open more shops next year," she said.',
  'It has 9 vans: https://a.example/vans',
]

const CASES: [source: unknown, grounded: unknown, ungrounded: unknown, lacks: string[]][] = [
  ['$1,200', "1200, 1.2k, 1 200, 1'200, 1.200, 1,200.00, ١٢٠٠ or １２００", '1.2, 200 or ١٢', ['1.2', '200', '١٢']],
  ['1.200,50 €', '1,200.5', '1,200 and 50', ['1,200', '50']],
  ['1200000 to 1500000', '$1.2 million, 1.2M, 120万, 1.2-1.5 million', '$1.2 billion', ['1.2 billion']],
  ['$1.2 million', '1,200,000', 'one million', ['one million']],
  ['a share of 0.25, and 10-20%', '25%, or 10 to 20 percent', '10–30%', ['30%']],
  ['three, twenty-first, two hundred and five, 12', '3, 21st, 205, twelve', '20 or forty-two', ['20', 'forty-two']],
  ['5 March 2024, in 2007-08', '2024-03-05, 05.03.2024, 3/5/2024, 2008', 'March 6, 2024', ['6']],
  ['9:00-17:00', '9 am to 5 pm, 9-5 p.m., 17h00, five pm, 5:00', '9 pm or 17:30', ['9 pm', '17:30']],
  ['12 am, and at 5:30', '0:00 and 5:30 pm', '12 pm', ['12 pm']],
  ['12345678901234567890', '12,345,678,901,234,567,890', '12345678901234567891', ['12345678901234567891']],
  ['a change of -5, and 8', '−5, or a fall of 5', 'It is -8.', ['-8']],
  ['a,3,45,b', '3 and 45', '4', ['4']],
  ['4.5 stars', '1. 4.5 out of 5\n**2.** 4.5/5 [1]\nStep 3: COVID-19', '4.5 out of 50', ['50']],
  [{ 2024: { total: 7 } }, { in: [2024, '7'], line2: true }, { 2025: [8] }, ['2025', '8']],
  ['1 and 200', '{"a":[1,200],"b":"x\\n200"}', '{"a":[3]}', ['3']],
  [SHOPS, 'It has 112 shops. [1] And 9 vans [1, 2]. `a[7]`', 'It has 112, says Dr. Lee. [2] It has 9.', ['112']],
  [SHOPS, 'Both [1-2][^2].', 'So [0], [1, 3] and [2-4].', ['[0]', '[3]', '[2-4]']],
  [
    SHOPS,
    '[Vans](https://A.example/vans/), (https://a.example/vans).',
    'https://a.example/van',
    ['https://a.example/van'],
  ],
  [
    SHOPS,
    '“WE will\nopen, more” and "we will … next year" [1], "not there"',
    '"we will open more" [2]',
    ['we will open more'],
  ],
  [
    SHOPS,
    '«open more ... she said»',
    '"next year … we will" "she said … it has"',
    ['next year … we will', 'she said … it has'],
  ],
  [['a b', 'c d', 'a b x c d'], '"a b … c d"', "'a b c d'", ['a b c d']],
  [
    'We will open more',
    '"[w]e will open more”',
    '“we will shut more" 『we will shut all』',
    ['we will shut more', 'we will shut all'],
  ],
  ['Tea', '1: Boil\n2 - Pour\n3、Wait\n4️⃣ Stir\n| 5 | Sip |\n6.Rest\n9\\. Go', '1: Boil\n7: Pour', ['1', '7']],
  ['Tea', 'Do so: 1. Boil it. 2. Pour it.', 'Pots: 1. Cups: 2.', ['1', '2']],
  ['4', '4 out of **5**, 4-out-of-5, 4 of 5 stars 【1】【3:0†source】[doc2]<sup>7</sup>', '【500円】', ['500']],
  [SHOPS, 'It has 112. \\[1\\] And 9 \\[2\\].', 'It has 9. \\[1\\] So \\[3\\].', ['9', '[3]']],
  [
    SHOPS,
    '[2] https://a.example/vans\n[1] `112`\n[2] Vans',
    '[1] https://a.example/vans. It has 9 [2].',
    ['https://a.example/vans'],
  ],
  [
    '7,https://a.example/a_b,x <a href="https://a.example/é?a&amp;b"> https://a.example/年/一',
    'https://a.example/a\\_b—or https://a.example/%C3%A9?a&b和https://a.example/年/一',
    'https://a.example/年/二 https://a.example/é?a&b,https://b.example',
    ['https://a.example/年/二', 'https://b.example'],
  ],
  [
    'https://a.example',
    'https://a.example和 https://a.example,or https://a.example/,b.c',
    'https://a.example;@b.example https://a.example和.b.example',
    ['https://a.example;@b.example', 'https://a.example和.b.example'],
  ],
  ['When?\n\n{"at": "9\\u201317 https:\\/\\/a.example"}', '9 to 17: https://a.example', '201317', ['201317']],
]

for (const [source, grounded, ungrounded, lacks] of CASES) {
  t.test(JSON.stringify(grounded), async (t) => {
    t.strictSame(await lacking(grounded, source), [])
    t.strictSame(await lacking(ungrounded, source), lacks)
  })
}

t.test('the criteria choose the sources, the kinds and what is allowed', async (t) => {
  const gateId = await gateWith({ sources: ['{{ metadata.source.text }}', 'It is 8.'], allow: ['2,030', 40] })
  const content = '"Nobody ever said this": 7 [1]. In 2030, 8 of 40 [2]. Not 9.'
  t.strictSame(await lacking(content, { text: '7', other: 9 }, gateId), ['9'])
  t.strictSame(await lacking('7 [2] [5]', ['7', '8'], await gateWith({ kinds: ['numbers'] })), [])
})

t.test('with mustCite, each sentence outside headings and code cites a source', async (t) => {
  const gateId = await gateWith({ kinds: ['numbers'], mustCite: true })
  const cited = '## Shops. And vans\n\n1. It has 112 shops. [1]\n2. It has 9 vans [2].\n\n---\n```\nRun this.\n```'
  t.strictSame(await lacking(cited, SHOPS, gateId), [])
  const content =
    '- It has 9 shops. It grows [1].\n- The `boss` left\n- It has 9 shops [1]\n- It sells `a[1]` too. So [3].'
  t.strictSame(await lacking(content, SHOPS, gateId), [
    '9',
    '[3]',
    '- It has 9 shops.',
    '- The `boss` left',
    '- It sells `a[1]` too.',
  ])
  t.match((await api.evaluate(gateId, 'It grows.', { source: SHOPS })).hints, [
    /^These sentences cite no source: "It grows\."/,
  ])
  t.strictSame(await lacking('It has 9 shops.', SHOPS), [], 'without it, any source will do')
})

t.test('the hint names what was not found, within bounds', async (t) => {
  const { hints } = await api.evaluate(everyKind, 'It costs $99 [3]. See https://b.example.', { source: SHOPS })
  t.match(hints, [/"99".*"\[3\]".*\[1\] to \[2\].*"https:\/\/b.example"/])
  const many = await api.evaluate(everyKind, Array.from({ length: 500 }, (_, n) => n).join('; '), { source: 'None.' })
  t.match(many, {
    hints: [/"29" and 470 more/],
    requirements: [{ details: { count: 500, ungrounded: { length: 100 } } }],
  })
})

t.test('no source is an error, never a verdict', async (t) => {
  for (const gateId of [everyKind, await gateWith({ sources: '{{ metadata.source }}' })]) {
    for (const source of [undefined, null, ' ', [], {}]) {
      const reply = await api.post(`/gates/${gateId}/evaluate`, { context: { content: 'Hi.', metadata: { source } } })
      t.match(refusalOf(reply), /^400 .*source/)
    }
  }
})

t.test('many sources, cited sentences and quotations are checked within the time limit', async (t) => {
  const sources = Array.from({ length: 900 }, (_, n) => `${'so '.repeat(50)}it is ${n}`)
  const content = sources.map((_, n) => `"So so … so it is ${n}" [${n + 1}]. `).join('')
  t.strictSame(await lacking(content.repeat(3), sources), [])
})
