// Files as people save them, the bounds of both folders, and the command.
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { importFolder, importLibrary, matchNotes, promptFolder } from '../support/imports.js'
import { runCommand } from '../support/process.js'
import { writeFiles } from '../support/service.js'

const flow = (name: string): string =>
  `name: ${name}\nsteps:\n  - name: ask\n    prompt: |\n      Why\n      {{stdin}}?\n`

t.test('how a file was saved makes no difference', async (t) => {
  const { definitions } = importLibrary({ 'why.yaml': flow('why') })
  const anchored =
    '# A note\nname: why # here too\nsteps:\n  - <<: &base { name: ask }\n    prompt: "Why\\n{{stdin}}?\\n"'
  for (const [name, content] of Object.entries({
    'my fichiers/été.YAML': `\uFEFF${flow('why').replaceAll('\n', '\r\n')}`,
    'anchored.yaml': anchored,
  })) {
    const imported = importLibrary({ [name]: content })
    t.strictSame([imported.definitions, imported.notes], [definitions, []], name)
  }

  const listed = importLibrary({
    'prompts.json': `\uFEFF${JSON.stringify({ prompts: [{ id: 'crème brûlée', file: 'de ça\\crème.md' }] })}`,
    ['de ça/crème.md'.normalize('NFD')]: '\uFEFF## User Message Template\r\nOne\r\nTwo\r\n',
  })
  t.strictSame(listed.definitions, { 'prompt/creme-brulee': { id: 'creme-brulee', template: 'One\nTwo' } })
})

t.test('stray blanks and capitals change no label and loosen no gate', async (t) => {
  const { definitions } = importLibrary({
    'gate.yaml': 'id: kind\nguidance: Be kind.\nenforcementMode: Blocking\ncategory: " tone "\ntags: ["a ", a, " "]',
  })
  t.strictSame(definitions['gate/kind']?.metadata, { category: 'tone', tags: ['a'] })
  t.equal(definitions['gate/kind']?.failureAction, 'retry')
})

t.test('one bad file stops no other', async (t) => {
  const imported = importLibrary({
    'a.yaml': 'name: a\nsteps:\n\t- prompt: x',
    'b.yaml': Buffer.from([0x6e, 0xe9]),
    'c.yaml': `name: c\nsteps: [{ prompt: "{{ ${'('.repeat(20_000)} }}" }]`,
    'd.yaml': 'name: d\nsteps: [7, { rag: { query: x } }]',
    'e.yaml': 'name: e\nconfig: { variables: { most: .inf } }\nsteps: [{ prompt: x }]',
    'f.yaml': `${flow('old')}name: f`,
    'g.yaml': Buffer.from(`\uFEFF${flow('wide')}`, 'utf16le'),
    'h.json': '{\n"id": "h", // a remark\n"steps": [] }',
  })
  t.strictSame(Object.keys(imported.definitions), ['workflow/f'])
  matchNotes(t, imported, [
    /^a.yaml:3: Left out: the whole file. A tab/,
    /^b.yaml:1: Left out. It is not UTF-8/,
    /^c.yaml:1: Left out. It is nested too deeply/,
    /^d.yaml:1: Left out: the workflow "d"/,
    /^d.yaml:2: Left out: a step. It has nothing to run/,
    /^d.yaml:2: Left out: a step. .*"rag"/,
    /^e.yaml:1: Left out. The workflow "e" would not be valid/,
    /^f.yaml:7: "name" is written twice/,
    /^g.yaml:1: Left out. It is not UTF-8 text. Save it as UTF-8/,
    /^h.json:2: Left out: the whole file. Not valid JSON/,
  ])
})

t.test('no name in a file leads out of either folder', async (t) => {
  const around = writeFiles({
    'private.md': 'Not for import',
    'library/up/prompt.yaml': 'id: up\nuserMessageTemplateFile: ../../private.md',
    'library/linked/prompt.yaml': 'id: linked\nuserMessageTemplateFile: link.md',
    'library/flow.yaml': flow('../../flown'),
  })
  const library = join(around, 'library')
  symlinkSync(join(around, 'private.md'), join(library, 'linked/link.md'))
  writeFiles({ 'rooted/prompt.yaml': `id: rooted\nuserMessageTemplateFile: ${join(around, 'private.md')}` }, library)
  const { out, notes } = importFolder(library)
  t.strictSame(readdirSync(out, { recursive: true }), ['workflows', join('workflows', 'flown.yaml')])
  t.equal(notes.filter((note) => /:2: Left out: the file .* folder that is imported/.test(note)).length, 3)
})

t.test('a single prompt keeps the id that it has in its library', async (t) => {
  const library = writeFiles(promptFolder('trips/walk/pack', 'Boots'))
  const { definitions } = importFolder(library, join(library, 'prompts/trips/walk/pack/prompt.yaml'))
  t.strictSame(Object.keys(definitions), ['prompt/walk-pack'])
})

t.test('the command writes what validates, and replaces a file only when told to', async (t) => {
  const library = writeFiles({
    'one.yaml': `${flow('one')}author: me`,
    'two.yaml': flow('two'),
    'zed.yaml': flow('One'),
  })
  const out = join(library, 'made here')
  const [one, mine] = [join(out, 'workflows/one.yaml'), join(writeFiles({ 'mine.yaml': 'Mine' }), 'mine.yaml')]
  mkdirSync(join(out, 'workflows'), { recursive: true })
  symlinkSync(mine, one)
  const run = (...more: string[]): ReturnType<typeof runCommand> =>
    runCommand(['import', library, '--out', out, ...more])

  const first = await run()
  t.equal(first.status, 0)
  t.equal(first.out, `workflow two: ${out}/workflows/two.yaml\nworkflow One: ${out}/workflows/one-2.yaml\n`)
  t.match(first.err.split('\n'), [`${one}:1: In the way`, `${library}/one.yaml:7: Left out: "author"`, /^$/])
  t.match(await run(), { status: 1, out: /^$/, err: /two.yaml:1: In the way[^]*Nothing was imported/ })

  const forced = await run('--force', '--json')
  t.match(JSON.parse(forced.out), {
    type: 'success',
    data: { written: [{ kind: 'workflow', id: 'one', file: one }, {}, {}], reported: [{ line: 7 }] },
  })
  t.equal(readFileSync(mine, 'utf8'), 'Mine')
  t.match(await runCommand(['validate', out]), { status: 0, out: /^3 definitions/ })
})

t.test('a file that holds the id under another name is in the way, even of --force', async (t) => {
  const out = writeFiles({ 'workflows/mine.yml': 'id: one' })
  const ending = await runCommand(['import', writeFiles({ 'one.yaml': flow('one') }), '--out', out, '--force'])
  t.match(ending, { status: 1, err: /mine.yml:1: In the way/ })
  t.match(await runCommand(['import', join(out, 'lost'), '--out', out]), { status: 1, err: /no such file or folder/ })
})
