// A case is `[name, expected, prepare, { copies, dueMs }]`.
// `prepare` stores what it needs, untimed, and gives the path, body and type of the request to time.
// `dueMs` is when its limit is reached: Infinity where that takes as long as the allowed work does.
import { DEFAULT_LIMITS as LIMITS } from '../../dist/kernel/limits.js'
import { MIB } from './service.mjs'

const ROOM = LIMITS.bodyBytes - 1000
/** As many values as are parsed at all. */
const MOST = LIMITS.jsonValues - 100
const TOO_DEEP = '['.repeat(LIMITS.jsonDepth) + ']'.repeat(LIMITS.jsonDepth)
const YAML = 'application/yaml'

const naming = (...limits) => new RegExp(`limits\\.(?:${limits.join('|')})`)
const transform = (value) => ({ type: 'transform', config: { value } })
const endless = (value) => ({
  type: 'repeat',
  config: { step: transform(value), until: 'false', maxIterations: 1e9 },
})
const loopOver = (items) => ({ type: 'for_each', config: { items, step: transform(1) } })
const stepsOf = (length) => Array.from({ length }, (_, index) => ({ id: `s${index}`, ...transform(1) }))

/** As many members as a body has room for, with commas between. */
function fill(memberAt, most = Infinity) {
  const members = []
  for (let bytes = 0; bytes < ROOM && members.length < most; bytes += members.at(-1).length + 1)
    members.push(memberAt(members.length))
  return members.join()
}
const emptyObjects = (most) => fill(() => '{}', most)
const distinctKeys = (most) => fill((index) => `"${index.toString(36).padStart(11, 'k')}":0`, most)
const unlikeObjects = (most) => fill((index) => `{"${index.toString(36).padStart(26, 'k')}":0}`, most)

const storing = (definition, type) => () => ['/workflows', Buffer.from(`{"definition":${definition()}}`), type]

let idsMade = 0
const executing =
  (step, inputs = () => '{}', id = `flow-${++idsMade}`) =>
  async (service) => {
    await service.post('/workflows', { definition: { id, steps: [{ id: 'only', ...step }], result: 'done' } })
    return [`/workflows/${id}/execute?wait=55000`, Buffer.from(`{"inputs":${inputs()}}`)]
  }
const textOf = (bytes) => () => JSON.stringify({ text: 'x'.repeat(bytes) })

const evaluating = (type, criteria, content) => async (service) => {
  await service.post('/gates', { definition: { id: type, requirements: [{ type, criteria }] } })
  return [`/gates/${type}/evaluate`, Buffer.from(JSON.stringify({ context: { content } }))]
}

/** Checking it takes four times as long for each level of a nested list. */
const branch = { items: { $ref: '#/$defs/level' }, not: { items: { $ref: '#/$defs/level' } } }
const EXPONENTIAL = { $defs: { level: { type: 'array', anyOf: [branch, branch] } }, $ref: '#/$defs/level' }

const tooDeepAfter = (members) => storing(() => `[${members()},${TOO_DEEP}]`)
const CROWDED_OUT = /limits\.(?:jsonDepth|jsonValues|pendingBytes|lagMs)|heap is nearly full/

export const refusalCases = [
  ['A body of over 8 MiB', naming('bodyBytes'), storing(textOf(LIMITS.bodyBytes))],
  ['Nesting of 65', naming('jsonDepth'), storing(() => TOO_DEEP)],
  ['5,001 steps', naming('workflowSteps'), storing(() => JSON.stringify({ id: 'a', steps: stepsOf(5001) }))],
  ['A loop over 10,001 items', naming('loopItems'), executing(loopOver('{{ (1..10001) }}'))],
  [
    'A workflow that calls itself',
    naming('workflowDepth'),
    executing({ type: 'workflow', config: { workflowId: 'itself' } }, undefined, 'itself'),
  ],
  ['A result of 9 MiB', naming('resultBytes'), executing(transform(Array(9).fill('{{ text }}')), textOf(MIB))],
  ['A rendered text of 9 MiB', naming('resultBytes'), executing(transform('{{ text }}'.repeat(9)), textOf(MIB))],
  ['An endless loop', naming('stepRuns'), executing(endless(1)), { dueMs: Infinity }],
  [
    'An endless loop of 4 MiB results',
    naming('executionBytes'),
    executing(endless('{{ index }}{{ text }}'), textOf(4 * MIB)),
    { dueMs: Infinity },
  ],
  [
    'A slow template',
    naming('renderMs'),
    executing(transform('{% assign n = (1..9000) %}{% for a in n %}{% for b in n %}{% endfor %}{% endfor %}')),
    { dueMs: LIMITS.renderMs },
  ],
  [
    'A slow schema check',
    naming('checkMs'),
    evaluating('json_schema', { schema: EXPONENTIAL }, '['.repeat(50) + ']'.repeat(50)),
    { dueMs: LIMITS.checkMs },
  ],
  [
    'Full: nested Markdown lists, to a gate',
    naming('checkMs'),
    evaluating(
      'format_validation',
      { allowedFormats: ['markdown'], structureRules: ['has_tables'] },
      '- - - - - - - - a\n'.repeat(ROOM / 19),
    ),
    { dueMs: LIMITS.checkMs },
  ],
  [
    'Full: empty objects, as YAML',
    naming('checkMs'),
    storing(() => `[${emptyObjects()}]`, YAML),
    { dueMs: LIMITS.checkMs },
  ],
  ['Full: one nest of lists', naming('jsonDepth'), storing(() => '['.repeat(ROOM / 2) + ']'.repeat(ROOM / 2))],
  ['Full: empty objects', naming('jsonValues'), storing(() => `[${emptyObjects()}]`)],
  ['Most values: a wide object, then too deep', naming('jsonDepth'), tooDeepAfter(() => `{${distinctKeys(MOST)}}`)],
  ['Most values: unlike objects, then too deep', naming('jsonDepth'), tooDeepAfter(() => unlikeObjects(MOST / 2))],
  [
    'Most values: valid steps',
    naming('workflowSteps'),
    storing(() => JSON.stringify({ id: 'a', steps: stepsOf(MOST / 5) })),
  ],
  ['Most values: empty steps', /is required/, storing(() => `{"id":"a","steps":[${emptyObjects(MOST)}]}`)],
  ['Most values: unknown keys', /Unknown key/, storing(() => `{"id":"a","steps":[],${distinctKeys(MOST)}}`)],
  [
    'Most values: objects to loop over',
    naming('loopItems'),
    executing(loopOver('{{ list }}'), () => `{"list":[${emptyObjects(MOST)}]}`),
  ],
  ['16 at once: full of empty objects', CROWDED_OUT, storing(() => `[${emptyObjects()}]`), { copies: 16 }],
  [
    '16 at once: a wide object, then too deep',
    CROWDED_OUT,
    tooDeepAfter(() => `{${distinctKeys(MOST)}}`),
    { copies: 16 },
  ],
]
