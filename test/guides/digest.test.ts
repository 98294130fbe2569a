// docs/guides/digest.md, and the workflow that it ships, against a stand-in model and library.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { packagePath } from '#src/kernel/package.js'
import { startService } from '../support/service.js'
import { startWorld, type Visit } from '../support/world.js'
import { followGuide } from './follow.js'

const world = await startWorld(t)
const read = (path: string): string => readFileSync(packagePath(path), 'utf8')
const document = (title: string, text: string): object => ({
  title,
  url: `https://wiki.example/${title.toLowerCase()}`,
  text,
})
const SALES = document('Sales', 'We sold 1,200 kettles.')
const SUPPORT = document('Support', 'We closed 91 tickets.')

/** Summarizes a document by repeating it, and makes a cited line of each summary. */
function write({ messages }: Visit): string {
  const prompt = messages[0]?.content ?? ''
  if (prompt.startsWith('Summarize')) return prompt.split('\n').at(-1) ?? ''
  return [...prompt.matchAll(/^(\[\d+\]) \w+: (.*)\.$/gm)].map(([, marker, text]) => `- ${text} ${marker}.`).join('\n')
}

function subjectOf({ asked, messages }: Visit): string {
  if (messages.length > 1) return 'repair'
  return asked.startsWith('Summarize') ? (asked.split('\n').at(-1) ?? '') : 'digest'
}

t.test('the guide pays only for the document that changed, and publishes once', async (t) => {
  const model = world.actor(write)
  const library = world.actor({ json: [SALES, SUPPORT] }, { json: {} })
  const folder = await followGuide(t, 'digest', {
    replace: {
      // The reader's library has other documents than those that the guide has cached.
      '> digest.md': '> digest.md 2> /dev/null',
      'defaultModel: openai/gpt-4o-mini': `defaultModel: ${model.model}\nproviders: ${JSON.stringify(world.settings.providers)}`,
      'https://wiki.example/api': world.url + library.path,
      '$(npm root -g)/stepgate/config': packagePath('config'),
    },
  })
  const subjects = model.visits.map(subjectOf)
  t.strictSame(subjects.slice(0, 3).sort(), ['We closed 87 tickets.', 'We sold 1,200 kettles.', 'digest'])
  t.strictSame(subjects.slice(3), ['We closed 91 tickets.', 'digest'], 'two calls in the second run, none in the third')
  t.strictSame(
    library.visits.map(({ method, url }) => `${method} ${url}`),
    [`GET ${library.path}/documents`, `POST ${library.path}/digests`],
  )
  const printed = readFileSync(join(folder, 'digest.md'), 'utf8').trim()
  t.match(printed, '91 tickets [2]')
  t.strictSame(library.visits[1]?.body, { text: printed })
  t.notMatch(readFileSync(join(folder, 'service.log'), 'utf8'), /"level":(?:[45]0|"warn"|"error")/)
})

t.test('a night that fails publishes nothing, and the next reuses what passed', async (t) => {
  let documents = [SALES, SUPPORT]
  let citesWrongly = true
  const model = world.actor((visit) => (citesWrongly ? write(visit).replace('[2]', '[1]') : write(visit)))
  const library = world.actor(({ method }) => ({ json: method === 'GET' ? documents : {} }))
  const api = await startService(t, {
    providers: world.settings.providers,
    defaultModel: model.model,
    services: { 'nightly-digest-library': { baseUrl: world.url + library.path } },
  })
  const published = (): Visit[] => library.visits.filter(({ method }) => method === 'POST')

  t.match(await api.execute('nightly-digest'), { error: { stepId: 'digest', kind: 'gate_failed', message: /"91"/ } })
  t.strictSame(published(), [])

  await api.restart()
  const paidFor = model.visits.length
  citesWrongly = false
  documents = [document('Plant', 'Waste fell by 12%.'), SUPPORT, { ...SALES, views: 9 }]
  await api.execute('nightly-digest')
  t.strictSame(model.visits.slice(paidFor).map(subjectOf), ['Waste fell by 12%.', 'digest'], 'a move is no change')
  t.match(published(), { length: 1, 0: { body: { text: /kettles \[3\]\.\n[^]*\[3\] Sales: / } } })
})

t.test('the excerpts are in the shipped files', async (t) => {
  const unindented = (text: string): string => text.replace(/^ +/gm, '')
  const shipped = unindented(
    read('config/workflows/nightly-digest.yaml') + read('config/gates/nightly-digest-cited.yaml'),
  )
  const excerpts = read('docs/guides/digest.md').match(/(?<=^```yaml\n)[^#][^]*?(?=^```)/gm) ?? []
  t.equal(excerpts.length, 2)
  for (const excerpt of excerpts) t.match(shipped, unindented(excerpt))
})
