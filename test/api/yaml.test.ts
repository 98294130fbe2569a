import { readFileSync } from 'node:fs'
import t from 'tap'
import { packagePath } from '#src/kernel/package.js'
import { dataOf, refusalOf } from '../support/api.js'
import { startService } from '../support/service.js'
import { value } from '../support/steps.js'

const api = await startService(t)
const YAML = { 'content-type': 'application/yaml' }

t.test('YAML is read as people save it', async (t) => {
  const yaml = [
    '\uFEFF# a comment',
    'definition:',
    '  id: 007',
    '  version: 1.10',
    '  name: no # a comment',
    '  metadata: { 007: a, 1.10: b }',
    '  steps:',
    '    - &first { id: 1, type: transform, config: { value: "é" } }',
    '    - { <<: *first, id: 0x2 }',
  ]
  dataOf(await api.post('/workflows', yaml.join('\r\n'), YAML))
  t.strictSame(dataOf(await api.get('/workflows/007')).definition, {
    id: '007',
    version: '1.10',
    name: 'no',
    metadata: { '007': 'a', '1.10': 'b' },
    steps: [value('1', 'é'), value('0x2', 'é')],
  })
  t.equal((await api.post('/prompts', 'definition:\r  id: old-mac\r  template: x\r', YAML)).status, 201)
  const trial = 'definition: { id: 007, requirements: [{ id: 1.10, type: sensitive_data }] }\ncontext: { content: x }'
  t.hasStrict(dataOf(await api.post('/gates/try', trial, YAML)), {
    gateId: '007',
    requirements: [{ requirementId: '1.10' }],
  })
})

t.test('a slip in YAML is named by its line', async (t) => {
  const refusal = async (yaml: string): Promise<string> => refusalOf(await api.post('/prompts', yaml, YAML))
  t.match(
    await refusal('definition:\n  id: a\n  template: {{ name }}'),
    /INVALID_FORMAT +Line 3: .*Put the whole value in quotes/,
  )
  t.match(
    await refusal('definition:\n  id: a\n  template: {{ name }} and more'),
    /Line 3: .*Put the whole value in quotes/,
  )
  t.match(await refusal('definition:\n\tid: a'), /Line 2: A tab/)
  t.match(await refusal('definition:\n  id: a\n  id: b'), /Line 3: This key is written twice/)
  t.match(await refusal('definition: &all\n  metadata: *all'), /Line 2: .*cycle/)
  t.match(await refusal('definition:\n  template: ! important'), /Line 2: YAML drops a "!"/)
  t.match(await refusal('definition:\n  id: a\n  <<: base'), /Line 3: A merge takes/)
  const bomb = Array.from({ length: 30 }, (_, level) => `a${level + 1}: &a${level + 1} [*a${level}, *a${level}]`)
  t.match(await refusal(['a0: &a0 x', ...bomb].join('\n')), /aliases expanded .*limits.bodyBytes/)
})

t.test('YAML that would lose what was typed, or was pasted from elsewhere, is refused with the cure', async (t) => {
  const cases = {
    'template: See order #12': /Line 3: YAML drops all from " #" on/,
    'template: Ticket #{{ id }}': /Line 3: YAML drops all from " #" on/,
    'metadata: { most: 1,000 }': /Line 3: .*reads "000" as a key with no value/,
    'metadata: { most:5 }': /Line 3: .*reads "most:5" as a key with no value/,
    'metadata:\n  \u00A0\u00A0a: 1': /Line 4: .*no-break space/,
    'name:\u00A0x\n  template: x': /Line 3: .*no-break space/,
    "template: 'it's'": /Line 3: .*write ' twice/,
    'template: "\\d+"': /Line 3: .*a backslash starts an escape/,
    'template: x\n```': /Line 4: .*fence of a Markdown code block/,
  }
  for (const [lines, finding] of Object.entries(cases))
    t.match(refusalOf(await api.post('/prompts', `definition:\n  id: a\n  ${lines}`, YAML)), finding, lines)
})

t.test("the manual's table of YAML slips is true", async (t) => {
  const rows = [...readFileSync(packagePath('docs/api.md'), 'utf8').matchAll(/^\| `(a: .*?)` .*`(a: .*)` +\|$/gm)]
  const statusOf = async (line = ''): Promise<number> =>
    (await api.post('/prompts/validate', `definition:\n  id: a\n  template: x\n  metadata:\n    ${line}`, YAML)).status
  t.equal(rows.length, 5)
  for (const [, typed, cure] of rows) t.strictSame([await statusOf(typed), await statusOf(cure)], [400, 200], typed)
})
