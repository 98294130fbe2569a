// A program written against a release keeps working in every later one.
import t from 'tap'
import { VERSION } from '#src/kernel/package.js'
import type { Json } from '../support/api.js'
import { breaksBetween, type Surface } from './breaks.js'
import { readJsonRecord, RELEASES } from './records.js'
import { readSurface } from './surface.js'

const today = await readSurface(t)

t.test('this version has been recorded', async (t) => {
  t.ok(RELEASES.includes(VERSION), 'if not, run `npm run record-release`')
})

/** A definition is read back as it was sent, so only a workflow that has a guarded tool shows this. */
const GUARDED_TOOLS = /output.*\/definition\/.*\/tools\/\*: may now be of type object$/

for (const release of RELEASES)
  t.test(`nothing breaks a program written against ${release}`, async (t) => {
    const breaks = breaksBetween(readJsonRecord<Surface>(release, 'surface.json'), today)
    t.strictSame(
      breaks.filter((each) => !GUARDED_TOOLS.test(each)),
      [],
    )
  })

/** The breaks that come of writing `after` for each `before` in today's surface. */
function breaksOfEditing(before: string, after: string): string {
  return breaksBetween(today, JSON.parse(JSON.stringify(today).replaceAll(before, after)) as Surface).join('\n')
}

t.test('a break in any part of the surface is found', async (t) => {
  for (const [before, after, found] of [
    ['/executions/{executionId}/fork', '/executions/{executionId}/copy', /^POST \S+fork \(fork_execution\) is gone$/m],
    ['"finalResult"', '"outcome"', /\(get_execution\) output\/200 application\/json\/data\/finalResult: is gone/],
    [
      '"maxIterations"',
      '"rounds"',
      /\(create_workflow\) input\/body\/definition\/steps\/\*\/config\/maxIterations: is gone/,
    ],
    ['"ALREADY_EXISTS"', '"TAKEN"', /^an error output\/error\/code: "ALREADY_EXISTS" is gone$/m],
    ['"tool list_gates"', '"tool gates"', /^tool list_gates is gone$/],
    ['"--input-data"', '"--data"', /^command run input\/--input-data: is gone$/],
    ['"defaultModel"', '"model"', /^configuration input\/defaultModel: is gone$/m],
    ['value createClient', 'type createClient', /^export value createClient is gone$/],
    ['Client.executeWorkflow', 'Client.execute', /^export Client.executeWorkflow is gone$/],
    ['STEPGATE_PORT', 'PORT', /^variable STEPGATE_PORT is gone$/],
  ] as const)
    t.match(breaksOfEditing(before, after), found)
})

t.test('a schema may change only in the way that is safe for its side', async (t) => {
  const text = { type: 'string' }
  const surfaceOf = (contract: Surface['contracts'][string]): Surface => ({
    contracts: { contract },
    components: {},
    names: [],
  })
  const sidesBrokenBy = (was: Json, is: Json): string[] =>
    ['input', 'output'].filter(
      (side) => breaksBetween(surfaceOf({ input: {}, [side]: was }), surfaceOf({ input: {}, [side]: is })).length > 0,
    )
  const cases: [was: Json, is: Json, broken: string[]][] = [
    [{ properties: { a: text } }, { properties: { a: text, b: text } }, []],
    [{ enum: ['a'] }, { enum: ['a', 'b'] }, []],
    [{ maxLength: 5 }, { maxLength: 6 }, []],
    [{ maxLength: 5 }, { maxLength: 4 }, ['input']],
    [text, { ...text, minLength: 1 }, ['input']],
    [text, { ...text, pattern: '^a' }, ['input']],
    [text, { ...text, enum: ['a'] }, ['input']],
    [{ default: 1 }, { default: 2 }, ['input']],
    [{ type: 'object' }, { type: 'object', additionalProperties: false }, ['input']],
    [{ type: 'object' }, { type: 'object', required: ['a'] }, ['input']],
    [{ type: 'number' }, { type: 'integer' }, ['input']],
    [{ type: 'object', required: ['a'] }, { type: 'object' }, ['output']],
    [{ type: 'integer' }, { type: 'number' }, ['output']],
    [text, { type: ['string', 'null'] }, ['output']],
    [text, { anyOf: [text, { type: 'null' }] }, ['output']],
    [{ items: text }, { items: { type: 'number' } }, ['input', 'output']],
    [{ enum: ['a', 'b'] }, { enum: ['a'] }, ['input', 'output']],
  ]
  for (const [was, is, broken] of cases) t.strictSame(sidesBrokenBy(was, is), broken, JSON.stringify([was, is]))
})
