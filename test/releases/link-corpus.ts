// Workflows that between them leave every setting to its default, and give it, and the programs that they link to.
import assert from 'node:assert/strict'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import type { Test } from 'tap'
import { keyOf, type KindName, type Resolved } from '#src/definitions/references.js'
import { link } from '#src/workflows/link.js'
import type { LinkRequest } from '#src/workflows/linker.js'
import type { Program } from '#src/workflows/program.js'
import { type Api, dataOf, type Json } from '../support/api.js'
import { startService } from '../support/service.js'
import { approve, check, child, loopOver, requirement, says, stepOf, value } from '../support/steps.js'
import { FEATURE_GATES, FEATURE_WORKFLOWS } from './link-features.js'

export interface LinkedCase {
  name: string
  request: LinkRequest
  program: Program
}

const CONFIGURED = {
  models: { providers: ['local'], defaultModel: 'local/judge', prices: { 'local/large': { input: 3, output: 15 } } },
  services: ['shop'],
  mcpServers: ['tools'],
  model: 'local/default',
}

const SCORE = { type: 'object', properties: { score: { type: 'number' } }, required: ['score'] }

const prompt = (id: string, config?: Json, more?: Json): Json =>
  stepOf('prompt', id, { prompt: 'Write.', ...config }, more)

/** One step of each type, with nothing that may be left out. */
const BARE_STEPS = [
  prompt('prompt'),
  check('gate', 'stopping'),
  value('transform', '{{ previous }}'),
  stepOf('tool', 'tool', { server: 'tools', tool: 'note' }),
  stepOf('http', 'http', { service: 'shop' }),
  { id: 'approval', type: 'approval' },
  { id: 'signal', type: 'signal' },
  stepOf('wait', 'wait', { duration: 1 }),
  child('workflow', 'leaf'),
  loopOver('for_each', [1, 2], prompt('')),
  stepOf('repeat', 'repeat', { step: prompt(''), until: 'result' }),
  { id: 'fail', type: 'fail' },
]

const STATED_STEPS = [
  prompt(
    'prompt',
    {
      prompt: 'On {{ topic }}, in a {{ tone }} tone.',
      system: 'You are {{ role }}.',
      inputs: { tone: '{{ inputs.tone }}' },
      model: ['local/large', 'local/small'],
      temperature: 0.2,
      maxTokens: 500,
      envelopeId: 'brief',
      responseSchema: SCORE,
      history: true,
      tools: ['tools/note'],
      maxToolRounds: 3,
      timeout: 1000,
    },
    { when: "tone != 'none'", retries: 5, onError: 'continue', output: 'draft' },
  ),
  check(
    'gate',
    'judging',
    { retries: 1 },
    { content: '{{ draft }}', metadata: { topic: '{{ topic }}' }, passThreshold: 0.5, timeout: 2000 },
  ),
  value('transform', { first: '{{ steps.prompt.result }}' }, { retries: 4 }),
  stepOf('tool', 'tool', { server: 'tools', tool: 'note', arguments: { text: '{{ draft }}' }, timeout: 3000 }),
  stepOf('http', 'http', {
    service: 'shop',
    method: 'PUT',
    path: '/orders/{{ order }}',
    query: { dry: true },
    body: '{{ previous }}',
    idempotencyKey: '{{ execution.id }}',
    acceptStatus: [404],
    timeout: 4000,
  }),
  approve(
    'approval',
    {},
    {
      message: '{{ draft }}?',
      schema: SCORE,
      approvers: ['ops'],
      expiresIn: 5000,
      onReject: 'continue',
      onExpire: 'continue',
    },
  ),
  stepOf('signal', 'signal', { name: 'paid-{{ order }}', expiresIn: 6000 }),
  stepOf('wait', 'wait', { duration: '{{ delay }}' }),
  child('workflow', 'leaf@1', { word: '{{ draft }}' }),
  loopOver('for_each', '{{ rows }}', value('', '{{ row }} {{ index }}'), { as: 'row', concurrency: 2, maxFailures: 1 }),
  stepOf('repeat', 'repeat', { step: value('', '{{ last }}'), until: 'index > limit', maxIterations: 4, delay: 7000 }),
  stepOf('fail', 'fail', { message: 'No {{ topic }}.' }, { when: 'draft == nil' }),
]

const WORKFLOWS: Record<string, Json & { steps: Json[] }> = {
  bare: { steps: BARE_STEPS },
  stated: {
    steps: STATED_STEPS,
    inputSchema: { type: 'object', properties: { topic: { type: 'string', default: 'tea' } } },
    result: { verdict: '{{ draft }}' },
    responseSchema: 'verdict',
    budget: { maxTokens: 9000, maxCost: 1, onExceeded: 'fail' },
    metadata: { runtime: ['server'] },
  },
  'whole-retry-policy': {
    steps: BARE_STEPS,
    retryPolicy: { maxRetries: 7, retryDelay: 5, backoffStrategy: 'linear', retryableErrors: ['timeout'] },
  },
  'partial-retry-policy': { steps: [prompt('a'), prompt('b', {}, { retries: 0 })], retryPolicy: { maxRetries: 1 } },
  joins: {
    steps: [
      value('written-first', '{{ choice }}', { needs: ['left', 'right'] }),
      value('left', 1, { needs: [], when: 'side', output: 'choice' }),
      value('right', 2, { needs: [], when: 'side == false', output: 'choice' }),
      value('next', '{{ previous }}'),
      ...['any', 'all', 'settled'].map((kind) => value(kind, '{{ steps }}', { needs: ['left', 'right'], join: kind })),
      value('computed', '{{ steps[name].result }} {{ [name] }}'),
    ],
  },
  prompts: {
    steps: [
      stepOf('prompt', 'registered', { promptId: 'report' }),
      stepOf('prompt', 'pinned', { promptId: 'report@1' }),
      stepOf(
        'prompt',
        'overridden',
        { promptId: 'report', system: 'Be kind.', model: 'caller', responseSchema: SCORE, inputs: { topic: 'tea' } },
        { gates: ['stopping', 'judging'] },
      ),
      stepOf('prompt', 'envelope-alone', { envelopeId: 'brief' }),
      prompt('schema', { responseSchema: 'verdict' }),
      prompt('tools', { tools: ['tools/note'] }),
      prompt('history', { history: true }),
    ],
  },
  defaults: {
    defaults: {
      promptId: 'report',
      model: 'local/small',
      temperature: 1,
      maxTokens: 50,
      history: true,
      timeout: 900,
      inputs: { topic: 'tea' },
    },
    steps: [
      { id: 'inherits', type: 'prompt' },
      prompt('own', { temperature: 0, history: false, inputs: { other: 1 } }),
      loopOver('inside', [1], { type: 'prompt' }),
    ],
  },
  gates: {
    steps: [
      prompt('judged', { timeout: 800 }, { gates: ['judging', 'repairing'], retries: 1 }),
      value('in-part', 1, { gates: [{ gateId: 'judging', content: '{{ result.text }}', metadata: '{{ about }}' }] }),
      check('shaped', 'shaped', {}, { passThreshold: '{{ bar }}' }),
      loopOver('each', [1], check('', 'escalating', {}, { content: '{{ item }}' })),
    ],
  },
  repairs: {
    steps: [
      prompt('draft'),
      check('previous', 'repairing'),
      value('waits', '{{ previous }}', { needs: ['draft'] }),
      prompt('outline', {}, { needs: [] }),
      prompt('text'),
      check('named', 'exhausting', {}, { repair: ['outline'] }),
      prompt('first', {}, { needs: [] }),
      prompt('polish', {}, { when: 'polishing' }),
      check('past-skips', 'repairing'),
      value('figure', 1, { needs: [] }),
      check('corrects', 'escalating'),
      check('corrects-by-name', 'escalating', {}, { content: '{{ steps.figure.result }}' }),
    ],
  },
  nesting: {
    steps: [
      child('newest', 'leaf'),
      child('pinned', 'leaf@1'),
      loopOver('rows', [[1]], loopOver('', '{{ row }}', child('', 'gates', { cell: '{{ item }}' })), { as: 'row' }),
      child('again', 'leaf', undefined, { gates: ['stopping'] }),
    ],
  },
  ...FEATURE_WORKFLOWS,
}

async function define(api: Api): Promise<void> {
  const verdict = { id: 'verdict', fields: [{ name: 'verdict', type: 'string', required: true }] }
  dataOf(await api.post('/templates/schemas', { schema: verdict }))
  const sections = { system: { content: 'Write for {{ reader }}.' }, user: { content: '{{ prompt }}' } }
  dataOf(await api.post('/envelopes', { envelope: { metadata: { id: 'brief' }, sections } }))

  await api.addGate([says('done')], { id: 'stopping' })
  await api.addGate([says('done')], { id: 'repairing', failureAction: 'retry' })
  await api.addGate([says('done')], { id: 'escalating', failureAction: 'escalate' })
  const retryPolicy = { maxRetries: 1, retryDelay: 10 }
  await api.addGate([says('done')], { id: 'exhausting', failureAction: 'retry', retryPolicy, onExhausted: 'escalate' })
  await api.addGate([requirement('json_schema', { schemaId: 'verdict' })], { id: 'shaped', failureAction: 'warn' })
  const judges = [{}, { model: 'local/large' }].map((own) => requirement('llm_judge', { rubric: 'Sound?', ...own }))
  await api.addGate(judges, { id: 'judging' })
  for (const [id, requirements] of Object.entries(FEATURE_GATES)) await api.addGate(requirements, { id })

  await api.addPrompt({ id: 'report', template: 'Report.' })
  const report = {
    id: 'report',
    template: 'Report on {{ topic }}.',
    system: 'Be exact.',
    arguments: [{ name: 'topic', default: 'rain' }],
    model: 'local/large',
    envelopeId: 'brief',
    responseSchema: 'verdict',
    gates: ['stopping'],
  }
  dataOf(await api.send('PUT', '/prompts/report', { definition: report }))

  dataOf(await api.post('/workflows', { definition: { id: 'leaf', steps: [value('old', '{{ word }}')] } }))
  const leaf = { id: 'leaf', steps: [prompt('new')], budget: { maxTokens: 5000 } }
  dataOf(await api.send('PUT', '/workflows/leaf', { definition: leaf }))
  for (const [id, workflow] of Object.entries(WORKFLOWS))
    dataOf(await api.post('/workflows', { definition: { id, ...workflow } }))
}

/** The revisions as a service stores them, which also proves that each is one that it accepts. */
async function storeDefinitions(t: Test): Promise<Resolved> {
  const service = await startService(t, { definitions: [] })
  await define(service)
  await service.stop()
  const stored = new Sqlite(join(service.folder, 'test.db'))
  const rows = stored
    .prepare<[], { kind: KindName; id: string; revision: number; body: string }>(
      'select * from definition_revisions order by kind, id, revision',
    )
    .all()
  stored.close()
  const resolved: Resolved = {}
  for (const { kind, id, revision, body } of rows)
    for (const reference of [id, `${id}@latest`, `${id}@${revision}`])
      resolved[keyOf({ kind, reference })] = { id, revision, definition: JSON.parse(body) }
  return resolved
}

export async function linkCorpus(t: Test): Promise<LinkedCase[]> {
  const resolved = await storeDefinitions(t)
  return Object.keys(WORKFLOWS).flatMap((id) =>
    [true, false].map((isGated) => {
      const root = resolved[keyOf({ kind: 'workflow', reference: id })] as LinkRequest['root']
      const request = { root, resolved, ...CONFIGURED, isGated }
      const { program, problems } = link(request)
      assert.deepEqual(
        problems.filter(({ level }) => level !== 'advice'),
        [],
      )
      return { name: isGated ? id : `${id}, without gates`, request, program }
    }),
  )
}
