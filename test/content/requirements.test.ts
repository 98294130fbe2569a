// What each type of requirement passes, fails and refuses.
import t from 'tap'
import { type Json, refusalOf } from '../support/api.js'
import { startService } from '../support/service.js'
import { requirement, says } from '../support/steps.js'

const api = await startService(t)

const keywords = (criteria: Json, ...words: string[]): Json =>
  requirement('keyword_presence', { keywords: words, ...criteria })
const structure = (...structureRules: string[]): Json => requirement('format_validation', { structureRules })
const custom = (expression: string): Json => requirement('custom', { expression })
const fits = (schema: Json): Json => requirement('json_schema', { schema })

const CASES: [requirement: Json, passes: unknown[], fails: unknown, score: number, hint: RegExp][] = [
  [requirement('content_length', { maxLength: 5 }), ['é\n👍ab'], '0123456789', 0.5, /Cut at least 5 characters/],
  [
    requirement('content_length', { minLength: 4, unit: 'words' }),
    ['one two\nthree four', '我们今天去北京旅游'],
    '# one - two',
    0.5,
    /Add at least 2 words/,
  ],
  [
    requirement('content_length', { maxLength: 2, unit: 'tokens' }),
    ['two words'],
    'one two three four',
    0.5,
    /2 tokens/,
  ],
  [
    keywords({}, 'innovation', 'LLM', 'user experience'),
    ['Innovative LLMs: user\n**experiences**'],
    'an inn, an LLM',
    1 / 3,
    /each of these: "innovation", "user experience"/,
  ],
  [
    keywords({ match: 'word', minMatches: 1 }, 'art', 'C'),
    ['_Art_', "art's", 'in C.'],
    'a party in C++, the arts',
    0,
    /at least 1 more of these/,
  ],
  [keywords({}, 'C++', 'C#', 'order'), ['C++17 or C#10, order# 7'], 'C or C, in order', 1 / 3, /"C\+\+", "C#"/],
  [
    requirement('section_validation', { sections: ['__init__', 'List<T>', 'The `run` command'], ordered: true }),
    ['# __init__\n# List<T>\n# The `run` command', '# `__init__`\n# `List<T>`\n# The `run` command'],
    '# init\n# List<T>',
    1 / 3,
    /for "__init__", "The `run` command"/,
  ],
  [
    fits({ required: ['cafe\u0301'], additionalProperties: { enum: ['cre\u0300me'] } }),
    ['{"café": "crème"}', { 'cafe\u0301': 'cre\u0300me' }],
    { café: 'noir' },
    0,
    /"crème"/,
  ],
  [fits({ type: 'string', format: 'iri' }), ['"https://例え.example/é"'], '7', 0, /Must be text/],
  [keywords({ caseSensitive: true }, 'Rust'), ['Rusting'], 'rust', 0, /same capitals/],
  [
    keywords({}, 'Straße', 'Qualität', 'качество'),
    ['STRASSE, QUALITÄT, Качество'],
    'Straßenbahn Qualität некачество',
    1 / 3,
    /Straße/,
  ],
  [keywords({}, '质量', 'データ', 'AI'), ['产品质量很好。ﾃﾞｰﾀとＡＩ技術'], '质地 データ MAIL', 1 / 3, /质量/],
  [
    requirement('forbidden_terms', { terms: ['refund', 'a.b'] }),
    ['refunded aXb', { refund: false }],
    '{"text": "No\\nrefund"}',
    0,
    /"refund"/,
  ],
  [
    requirement('forbidden_terms', { terms: ['world-class', 'say "yes"'] }),
    ['a world of class'],
    'World\u2011class: say “yes”.',
    0,
    /"world-class", "say \\"yes\\""/,
  ],
  [keywords({}, 'refund', 'für'), ['{"text": "No\\nrefund f\\u00fcr"}'], '{"text": "nrefund"}', 0, /"refund"/],
  [requirement('section_validation', { sections: ['## Summary'] }), ['### Summary'], 'Summary', 0, /heading/],
  [
    requirement('format_validation', { allowedFormats: ['yaml'] }),
    ['a: &one 1\nb: *one'],
    'a: 1\ntitle: *Draft*',
    0,
    /on line 2, quote the text/,
  ],
  [
    requirement('format_validation', { allowedFormats: ['yaml'] }),
    [Array.from({ length: 60_000 }, (_, index) => `k${index}: 1`).join('\n')],
    'a: 1\nb: 2\na: 3',
    0,
    /line 3 has an error \(Map keys must be unique/,
  ],
  [custom("content contains 'cafe\u0301'"), ['café'], 'cafe', 0, /so that this holds/],
  [custom("json.rows.first.state != 'bad'"), [{ rows: [{ state: 'ok' }] }], { rows: [null] }, 0, /state is missing/],
  [
    structure('proper_headings', 'has_lists'),
    ['## A\n### B\n# C\n- x', '---\ntitle: x\n---\n#### A\n1. x\n```\n#\n```'],
    '# A\n### C\n- x',
    2 / 3,
    /"C" skips from level 1 to 3/,
  ],
  [
    structure('has_paragraphs', 'has_links', 'has_tables', 'has_code_blocks', 'has_headings'),
    ['T\n=\nSee [x][1].\n\n| a |\n|---|\n\n    code\n\n[1]: /x'],
    '- `[a](b)`',
    1 / 6,
    /paragraph.*link.*table.*code block.*heading/,
  ],
  [
    requirement('format_validation', { allowedFormats: ['json', 'yaml'] }),
    ['[1]', 'a: 1', { a: 1 }],
    'Just words.',
    0,
    /valid JSON.*YAML/,
  ],
  [
    requirement('section_validation', { sections: ["What's new", 'Übersicht'], ordered: true }),
    ['## What’s *new*\n\nÜBERSICHT\n---'],
    "# Übersicht\n# What's new",
    0.5,
    /in this order/,
  ],
  [
    requirement('pattern', { mustMatch: ['^id: \\d+$'], mustNotMatch: ['todo'], flags: 'im' }),
    ['x\nID: 7\n', { a: 'x', b: 'id: 7' }],
    'id: 7\nTODO',
    0.5,
    /"todo" \(the regular expression \/todo\/im\), first found on line 2/,
  ],
  [
    custom('json.total > 0 and json.items.size == 1'),
    ['{"total": 1, "items": [0]}'],
    { total: '5', items: [] },
    0,
    /json.total is the text "5", which is the wrong type/,
  ],
  [
    custom("json.order.status != 'bad'"),
    [{ order: { status: 'ok' } }],
    { order: null },
    0,
    /json.order.status is missing/,
  ],
  [custom("json.status != 'bad'"), [{ status: null }], 'not JSON', 0, /not a JSON object/],
  [
    custom('(json.items | sum: "price") < 9'),
    [{ items: [{ price: 1 }] }],
    { items: [{ price: '$500' }] },
    0,
    /json.items/,
  ],
  [
    fits({ $id: 'same', properties: { id: { pattern: '^a' }, to: { pattern: '^b' } }, 'x-owner': 'me' }),
    [{ id: 'a', to: 'b' }],
    { id: 'a', to: 'a' },
    0,
    /\/to: Must be text that matches/,
  ],
  [
    fits({
      $id: 'same',
      $schema: 'http://json-schema.org/draft-07/schema#',
      items: [{ multipleOf: 0.01 }],
      uniqueItems: true,
    }),
    [[654_321.07, { toString: 1 }, { toString: 2 }]],
    [0.001],
    0,
    /multiple of 0.01/,
  ],
]

for (const [each, passes, fails, score, hint] of CASES) {
  t.test(JSON.stringify(each).slice(0, 110), async (t) => {
    const gateId = await api.addGate([each])
    // However the text was saved, the verdict is the same.
    const savedForms = (content: unknown): unknown[] =>
      typeof content === 'string' ? [content, `\uFEFF${content.replaceAll('\n', '\r\n').normalize('NFD')}`] : [content]
    for (const content of passes.flatMap(savedForms))
      t.hasStrict(await api.evaluate(gateId, content), { passed: true, overallScore: 1 }, JSON.stringify(content))
    for (const content of savedForms(fails))
      t.match(await api.evaluate(gateId, content), {
        passed: false,
        overallScore: Number(score.toPrecision(12)),
        hints: [hint],
      })
  })
}

t.test('sensitive data is found and masked, and what only looks like it is not', async (t) => {
  const gateId = await api.addGate([
    requirement('sensitive_data', { allow: ['Help@Shop.example', '+1 (212) 555\u20110100', 'NL91 ABNA 0417 1643 00'] }),
  ])
  const kindsIn = async (text: string): Promise<unknown[]> =>
    (await api.evaluate(gateId, text)).requirements
      .flatMap(({ details }) => details.findings as Json[])
      .map(({ kind }) => kind)
  const random = 'a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8'
  const found = {
    email: ['_ann.lee@mail.example_', '请联系ann@mail.example谢谢', 'ann\u200B@mail.example'],
    phone: [
      '+44 20 7946 0958',
      'Ann,415-555-0171,NY',
      '(415) 555-0171x12',
      '**Phone:** 4155550171',
      '030 1234567',
      '06.12.34.56.78',
      '电话：13812345678',
      '8 (495) 123-45-67',
    ],
    credit_card: ['2031 4111 1111 1111 1111', '378282246310005', '{"a": "card\\n5555555555554444"}'],
    iban: ['DE89 3704 0044 0532 0130 00 please', 'GB82WEST12345698765432'],
    api_key: [
      `sk-${random}`,
      `ghp_${random}`,
      `AKIA${'ABCD2345'.repeat(2)}`,
      `api_key: \`${random}\``,
      `GITHUB_TOKEN=${random}`,
    ],
    private_key: [['-----BEGIN', 'OPENSSH PRIVATE KEY-----'].join(' ')],
  }
  for (const [kind, texts] of Object.entries(found))
    for (const text of texts) t.strictSame(await kindsIn(text), [kind], text)
  const harmless = [
    'help@shop.example or +1 212 555 0100, nl91abna0417164300',
    'v10.200.3000 pkg@1.2.3-beta.next logo@2x.png git@host.example:a/b https://me:pw@host.example ssh root@host.example',
    '2024-01-15 01-02-2024 10:30 1700000000000 192.168.100.200 +0.12345678 Mobile: 2019-2023 MA 02134-1234 sizes 256 512 1024',
    '41111111-1111-1111-8111-411111111111 da39a3ee5e6b4b0d3255bfef95601890afd80709 0.4111111111111111 4111111111111112',
    'DE89 3704 0044 0532 0130 01 apiKey: process.env.SOME_LONG_VARIABLE_NAME sk-xxxxxxxxxxxxxxxxxxxxxxxx task-runner-for-everything-else',
  ]
  for (const text of harmless) t.strictSame(await kindsIn(text), [], text)
  t.notMatch(
    JSON.stringify(await api.evaluate(gateId, `ann.lee@mail.example sk-${random} 4111111111111111`)),
    /ann\.lee|a1B2|41111111/,
  )
})

t.test('a stated format is taken in any case, and refused only where some are allowed', async (t) => {
  const passes = async (criteria: Json, format: string): Promise<boolean> =>
    (await api.evaluate(await api.addGate([requirement('format_validation', criteria)]), 'Prose.', { format })).passed
  const anyFormat = { structureRules: ['has_paragraphs'] }
  t.equal(await passes({ allowedFormats: ['markdown'] }, 'Markdown'), true)
  t.equal(await passes({ allowedFormats: ['markdown'] }, 'html'), false)
  t.equal(await passes(anyFormat, 'html'), true)
  t.equal(await passes(anyFormat, 'JSON'), false)
})

t.test('a gate that cannot work is refused', async (t) => {
  const cases: [Json, RegExp][] = [
    [requirement('content_length', { minLength: 2, maxLength: 1 }), /criteria\/minLength .*over maxLength/],
    [keywords({ minMatches: 2 }, 'a', 'A'), /minMatches .*only 1 distinct/],
    [keywords({}, ' '), /keywords\/0 Must not be blank/],
    [{ ...says('a'), weight: 0 }, /Every weight is 0/],
    [requirement('pattern', { mustMatch: ['a(?=b)'] }), /mustMatch\/0 .*lookaround/],
    [requirement('pattern', { mustNotMatch: ['\bsecret\b'] }), /mustNotMatch\/0 .*holds a backspace/],
    [requirement('pattern', { mustNotMatch: ['/secret/i'] }), /mustNotMatch\/0 .*without the slashes/],
    [fits({ patternProperties: { 'a(?=b': {} } }), /patternProperties\/a\(\?=b Not a valid pattern/],
    [custom('contnet == 1'), /Did you mean "content"/],
    [fits({ $ref: 'https://elsewhere.example/schema' }), /only point inside/],
    [fits({ $async: true }), /not a JSON Schema keyword/],
    [requirement('llm_judge', { rubric: 'x', model: 'caller' }), /cannot be the `caller`/],
    [requirement('llm_judge', { rubric: '{{ content }}' }), /no variable "content"/],
  ]
  for (const [each, finding] of cases) t.match(refusalOf(await api.tryGate([each])), finding)
})
