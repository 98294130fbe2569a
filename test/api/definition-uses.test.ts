// Who uses a definition, what its templates read, and how one is found.
import t from 'tap'
import { createClient } from '#src/client/index.js'
import { ADMIN_KEY, AUTH, holding, mcpWith, withKey } from '../support/access.js'
import { dataOf, freshId, type Json, refusalOf } from '../support/api.js'
import { startService } from '../support/service.js'
import { child, loopOver, requirement, says, stepOf, value } from '../support/steps.js'

const api = holding(await startService(t, { auth: AUTH, mcp: { tools: ['delete_gate'], trusted: true } }))
const put = async (id: string, steps: Json[]): Promise<Json> =>
  dataOf(await api.send('PUT', `/workflows/${id}`, { definition: { id, steps } }))
const tryDelete = async (path: string): Promise<string> => refusalOf(await api.send('DELETE', `${path}?ifUnused=true`))

t.test('a definition of any kind that is in use is deleted with a warning, or kept on request', async (t) => {
  // One id for all five, so that only the kind tells them apart.
  const id = 'shared'
  dataOf(
    await api.post('/definitions', {
      schemas: [{ id, fields: [{ name: 'a', type: 'string' }] }],
      envelopes: [{ metadata: { id }, sections: { user: { content: '{{ prompt }}' } } }],
      gates: [{ id, requirements: [requirement('json_schema', { schemaId: id })] }],
      prompts: [{ id, template: 'x', envelopeId: id, gates: [`${id}@1`] }],
      workflows: [
        { id, steps: [loopOver('a', [1], stepOf('prompt', '', { promptId: id })), child('again', id)] },
        { id: 'parent', steps: [child('a', id)] },
      ],
    }),
  )
  for (const [collection, user] of Object.entries({
    'templates/schemas': 'the gate "shared"',
    envelopes: 'the prompt "shared"',
    gates: 'the prompt "shared"',
    prompts: 'the workflow "shared"',
    workflows: 'the workflow "parent"',
  })) {
    t.match(await tryDelete(`/${collection}/${id}`), new RegExp(`^409 CONFLICT .* is used by ${user}, so`))
    t.match((await api.send('DELETE', `/${collection}/${id}`)).meta.warnings, [`is used by ${user}, which`])
  }
  const unused = await api.send('DELETE', '/workflows/parent?ifUnused=true')
  t.strictSame([unused.status, unused.meta.warnings], [200, undefined])
})

t.test('an older revision is a user only while something pins it', async (t) => {
  const gateId = await api.addGate([says('x')])
  await put('old', [value('a', 'x', { gates: [gateId] })])
  await put('old', [value('a', gateId)])
  await put('pins', [child('a', 'old@1')])
  t.match(await tryDelete(`/gates/${gateId}`), 'is used by the workflow "old@1", so')
  await put('pins', [child('a', 'old')])
  t.match(await tryDelete(`/gates/${gateId}`), /^200/)
})

t.test('the client and MCP take ifUnused, and get the warning', async (t) => {
  const gateId = await api.addGate([says('x')])
  const user = await api.addWorkflow([value('a', 'x', { gates: [gateId] })])
  const client = createClient({ baseUrl: api.url, apiKey: ADMIN_KEY })
  await t.rejects(client.deleteGate({ gateId, ifUnused: true }), { code: 'CONFLICT' })
  const mcp = await mcpWith(t, api, ADMIN_KEY)
  const remove = async (ifUnused: boolean): Promise<unknown> =>
    (await mcp.callTool({ name: 'delete_gate', arguments: { gateId, ifUnused } })).structuredContent
  t.match(await remove(true), { error: { code: 'CONFLICT' } })
  t.match(await remove(false), { meta: { warnings: [user] } })
})

t.test('many users are counted, and so are those that a confined key may not see', async (t) => {
  const id = await api.addWorkflow([value('a', 1)])
  const workflows = Array.from({ length: 60 }, (_, index) => ({ id: `user-${index}`, steps: [child('a', id)] }))
  dataOf(await api.post('/definitions', { workflows }))
  t.match(await tryDelete(`/workflows/${id}`), 'and 10 other definitions, so')
  const confined = await withKey(api, { role: 'editor', workflows: [id, 'user-7'] })
  t.match((await confined.send('DELETE', `/workflows/${id}`)).meta.warnings, [
    'used by the workflow "user-7" and 59 other definitions,',
  ])
})

t.test('of several who create one id with ifNew, one succeeds', async (t) => {
  const id = freshId('gate')
  const create = (version: string) =>
    api.post('/gates?ifNew=true', { definition: { id, version, requirements: [says(version)] } })
  const replies = await Promise.all(['a', 'b', 'c'].map(create))
  t.strictSame(replies.map(({ status }) => String(status)).sort(), ['201', '409', '409'])
  t.match(refusalOf(await create('a')), '409 ALREADY_EXISTS That id is taken')
  await api.send('DELETE', `/gates/${id}`)
  t.equal((await create('d')).status, 201)
})

t.test('search takes words in any case, as text, and pages', async (t) => {
  const prompts = [
    { id: 's-1', name: 'Überblick' },
    { id: 's-2', description: '100% "sure"' },
    { id: 's-3', description: 'Ein ÜBERBLICK, kurz' },
  ]
  await api.post('/definitions', { prompts: prompts.map((each) => ({ ...each, template: 'hidden' })) })
  const found = async (search: string): Promise<string> =>
    (await api.list(`/prompts?search=${encodeURIComponent(search)}`)).map(({ id }) => id).join()
  const searches = ['überblick', 'kurz S-', '0% "s', 's_1', 'hidden']
  t.strictSame(await Promise.all(searches.map(found)), ['s-1,s-3', 's-3', 's-2', '', ''])
  const { pagination } = await api.get('/prompts?search=berblick&per_page=1')
  t.hasStrict(await api.get(`/prompts?search=berblick&cursor=${pagination?.next_cursor}`), {
    data: [{ id: 's-3' }],
    pagination: { total: 2, has_next: false },
  })
})

t.test('the inputs that templates read leave out what steps, loops and templates give', async (t) => {
  const promptId = await api.addPrompt({ arguments: [{ name: 'tone' }], template: '{{ tone }} {{ own }} {{ topic }}' })
  const id = await api.addWorkflow([
    value('a', '{% assign x = 1 %}{{ x }} {{ previous }} {{ inputs.user.name }} {{ title.size }}', { output: 'made' }),
    loopOver('b', '{{ rows }}', value('', '{{ item }} {{ index }} {{ made }} {{ execution.id }}')),
    stepOf('prompt', 'c', { promptId, inputs: { own: '{{ previous }}' } }, { when: 'isWanted' }),
  ])
  const { inputs } = dataOf(await api.get<{ inputs: Json[] }>(`/workflows/${id}?inputs=true`))
  t.equal(
    inputs.map((input) => Object.values(input).join(' ')).join(', '),
    'content text false, user json false, title text false, rows json false, tone text true, topic text false, isWanted text false',
  )
})

t.test('a variable that a closed inputSchema lacks gets a warning', async (t) => {
  const closed = (properties: Json): Json => ({ type: 'object', properties, additionalProperties: false })
  const steps = [value('a', '{{ topic }} {{ topci }} {{ inputs.user.nmae }} {{ user.size }} {{ inputs.size }}')]
  const warned = async (inputSchema: Json): Promise<unknown> =>
    (await api.tryWorkflow(steps, { inputSchema })).meta.warnings?.map((warning) => /input "(.*?)"/.exec(warning)?.[1])
  const schema = closed({ topic: {}, user: closed({ name: {} }) })
  t.strictSame(await warned(schema), ['topci', 'user.nmae'])
  t.strictSame(await warned({ $ref: '#/$defs/all', $defs: { all: schema } }), ['topci', 'user.nmae'])
  t.equal(await warned({ type: 'object', properties: { topic: {} } }), undefined)
  t.equal(await warned({ ...closed({}), patternProperties: { '^[tu]': {} } }), undefined)
})
