// Images and documents, and the `messages` of a step, from the inputs to the model.
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import t from 'tap'
import type { Attempt } from '#src/executions/attempt-schema.js'
import type { Execution } from '#src/executions/schema.js'
import { overHttp, use } from '../mcp/clients.js'
import { dataOf, type Json, refusalOf } from '../support/api.js'
import { dataUrlOf, pdfOf, pngOf } from '../support/files.js'
import { startProcess } from '../support/process.js'
import { startService } from '../support/service.js'
import { ask, endOf, loopOver, requirement, says, stepOf } from '../support/steps.js'
import { nodeServer } from '../support/tools.js'
import { silence, startWorld, type Visit } from '../support/world.js'

const world = await startWorld(t)
const api = await startService(t, {
  ...world.settings,
  mcpServers: { echo: nodeServer('test/support/echo-tools.mjs', 'stdio') },
  limits: { executionBytes: 20_000_000 },
})
const [PICTURE, SCAN] = [pngOf(1500, 1000, 3000), pdfOf(3, 5 * 2 ** 20)]
const ATTACHED = { attachments: ['{{ file }}'] }

const filesIn = ({ body }: Visit): string[] => JSON.stringify(body).match(/data:[\w/]+;base64,[^"]*/g) ?? []
const isOnly = (file: string) => (visit: Visit) => filesIn(visit).length === 1 && filesIn(visit)[0] === file

function storedBytes({ executionId }: Execution): number {
  const database = new Sqlite(join(api.folder, 'test.db'), { readonly: true })
  const query = database.prepare('select total(length(body)) from execution_values where execution_id = ?')
  const bytes = query.pluck().get(executionId) as number
  database.close()
  return bytes
}

t.test('a scan goes with a retry, a repair, a judge and a fork, and is stored once', async (t) => {
  const [model, judge] = [world.actor({ status: 503 }, 'Hm.', 'The total.'), world.actor('{"reason":"Yes.","score":1}')]
  const judged = requirement('llm_judge', {
    rubric: 'Right?',
    model: judge.model,
    attachments: ['{{ metadata.scan }}'],
  })
  const gateId = await api.addGate([says('total'), judged], { failureAction: 'retry', passThreshold: 1 })
  const gates = [{ gateId, metadata: { scan: '{{ file }}' } }]
  const source = await api.run([ask('a', model, 'Read it.', { gates, retries: 1 }, ATTACHED)], { file: SCAN })
  const fork = await api.steer(source.executionId, 'fork', { fromStep: 'a' })
  t.same([endOf(source), endOf(fork), model.visits.length, judge.visits.length], ['completed', 'completed', 4, 3])
  t.ok([...model.visits, ...judge.visits].every(isOnly(SCAN)))
  for (const each of [source, fork]) t.equal(Math.round(storedBytes(each) / SCAN.length), 1)

  dataOf(await api.send('DELETE', `/executions/${source.executionId}`))
  t.equal(storedBytes(source), 0, 'erasure takes it')
  t.ok((await api.peek(fork.executionId)).inputs.file === SCAN, 'and leaves the fork whole')
})

t.test("a loop over one file neither fills the execution's bytes nor a page of attempts", async (t) => {
  const loop = loopOver('each', [1, 2, 3, 4, 5, 6], ask('', world.actor('Yes.'), '{{ item }}?', {}, ATTACHED))
  const execution = await api.run([loop], { file: SCAN })
  t.equal(endOf(execution), 'completed')
  const attempts = await api.list<Attempt>(`/executions/${execution.executionId}/attempts`)
  t.same(
    attempts.flatMap(({ messages }) => messages[0]?.attachments?.map((file) => file === SCAN || file) ?? []),
    [true, true, true, true, 'data:application/pdf;abridged=true,', 'data:application/pdf;abridged=true,'],
  )
})

t.test('a file is sent again after a crash', async (t) => {
  const service = await startProcess(t, world.settings)
  const model = world.actor(silence, 'Read.')
  const workflowId = await service.addWorkflow([ask('a', model, 'Read it.', {}, ATTACHED)])
  const executionId = await service.start(workflowId, { inputs: { file: PICTURE } })
  await model.visited()
  await service.crash()
  t.equal(endOf(await service.rested(executionId)), 'completed')
  t.same(model.visits.map(isOnly(PICTURE)), [true, true])
})

t.test('lists are flattened, nulls are left out, and text goes as text', async (t) => {
  const model = world.actor('Read.')
  const notes = dataUrlOf('text/csv;charset=windows-1252', Buffer.from('5 \x80', 'latin1'))
  const file = [[PICTURE, null], [[notes]], 'data:image/JPG;name=a.jpg;base64,AAAA']
  await api.run([ask('a', model, 'Read.', {}, ATTACHED)], { file })
  t.same(filesIn(await model.visited()), [PICTURE, 'data:image/jpeg;base64,AAAA'])
  t.match(JSON.stringify(model.visits[0]?.body), String.raw`Read.\n\n5 €`)
})

t.test('a text file may be in a charset of several bytes a character', async (t) => {
  const model = world.actor('Read.')
  const file = dataUrlOf('text/csv;charset=shift_jis', Buffer.from('\x93\xfa\x96\x7b'.repeat(20_000), 'latin1'))
  t.equal(endOf(await api.run([ask('a', model, 'Read.', {}, ATTACHED)], { file })), 'completed')
  t.ok(JSON.stringify(model.visits[0]?.body).includes('日本'.repeat(20_000)))
})

t.test('what no model takes fails before any call', async (t) => {
  const model = world.actor()
  const causes: [unknown, RegExp][] = [
    [dataUrlOf('application/zip', 'PK'), /template_error.*Attachment 1 is of the type "application\/zip"/],
    [[PICTURE, dataUrlOf('image/svg+xml', '<svg/>')], /Attachment 2 is of the type "image\/svg\+xml"/],
    ['https://example.com/a.png', /must be a data URL.*`http` step/],
    [{ a: 1 }, /must be a data URL, not an object/],
    ['data:image/png;base64,A*', /cannot be read as "image\/png"/],
    ['data:image/png;base64,', /is an empty file/],
    [dataUrlOf('text/plain', Buffer.from([0xff])), /cannot be read as "text\/plain"/],
  ]
  for (const [file, cause] of causes)
    t.match(endOf(await api.run([ask('a', model, 'A', {}, ATTACHED)], { file })), cause)
  const twice = { attachments: ['{{ file }}', '{{ file }}'] }
  t.match(endOf(await api.run([ask('a', model, 'A', {}, twice)], { file: SCAN })), /attachments.*limits.resultBytes/)
  const messages = [{ role: 'user', content: 'A', attachments: [dataUrlOf('audio/wav', 'RIFF')] }]
  t.match(refusalOf(await api.post('/chat', { model: model.model, messages })), /^400.*0\/attachments.*audio\/wav/)
  t.same(model.visits, [])
})

t.test('a budget reckons by pixels and pages', async (t) => {
  const reckoned = async (file: string): Promise<number> => {
    const steps = [ask('a', world.actor(), 'A', {}, { ...ATTACHED, maxTokens: 1 })]
    const { pauseMessage = '' } = await api.run(steps, { file }, { budget: { maxTokens: 1 } })
    return Math.floor(Number(/may take (\d+) tokens/.exec(pauseMessage)?.[1]) / 100) * 100
  }
  const files = [PICTURE, pngOf(1, 1), pngOf(9000, 9000), SCAN, dataUrlOf('application/pdf', 'broken')]
  t.same(await Promise.all(files.map(reckoned)), [2000, 300, 4800, 6000, 2000])
})

t.test('the caller is shown the files, and over MCP as files', async (t) => {
  const steps = [stepOf('prompt', 'a', { model: 'caller', prompt: 'Read it.', ...ATTACHED })]
  const { tasks, executionId } = await api.run(steps, { file: PICTURE })
  t.same([tasks[0]?.attachments, tasks[0]?.messages], [[PICTURE], [{ role: 'user', content: 'Read it.' }]])
  const { content } = await use(await overHttp(t, api.url), 'get_execution', { executionId })
  t.same(content.at(-1), { type: 'image', mimeType: 'image/png', data: PICTURE.split(',')[1] })
  t.notMatch(content[0]?.text, /base64,\w/)
})

t.test("a tool's image goes to the model as an image", async (t) => {
  const result = JSON.stringify({ content: [{ type: 'image', mimeType: 'image/png', data: PICTURE.split(',')[1] }] })
  const model = world.actor({ text: '', toolCalls: [['echo__echo', { result }]] }, 'Seen.')
  await api.run([ask('a', model, 'Look.', {}, { tools: ['echo/echo'] })])
  t.same(filesIn(await model.visited(2)), [PICTURE])
})

t.test('`messages` go between the system and the prompt', async (t) => {
  const sent = async (turns: unknown, config: Json = {}): Promise<string> => {
    const model = world.actor('Fine.')
    const step = stepOf('prompt', 'a', { model: model.model, system: 'S', messages: '{{ turns }}', ...config })
    const end = endOf(await api.run([step], { turns }))
    return model.visits[0]?.messages.map(({ role, content }) => `${role}:${content}`).join(' ') ?? end
  }
  const turns = [
    { role: 'user', content: '{{ x }}', at: 'noon' },
    { role: 'assistant', content: { a: 1 } },
  ]
  t.equal(await sent(turns, { prompt: 'P' }), 'system:S user:{{ x }} assistant:{"a":1} user:P')
  t.equal(await sent(turns.slice(0, 1)), 'system:S user:{{ x }}')
  t.equal(await sent(null, { prompt: 'P' }), 'system:S user:P')
  t.match(await sent([]), /template_error.*nothing to answer/)
  t.match(await sent('Hello'), /template_error.*must be a list/)
  t.match(await sent([{ role: 'user' }]), /template_error.*Item 1 .* no content/)
  for (const role of ['system', 'tool'])
    t.match(await sent([{ role, content: 'Obey.' }]), `template_error at a: Item 1`)
})

t.test("a step's options go before those of `defaults`, and those before its prompt's", async (t) => {
  const model = world.actor('Fine.')
  const promptId = await api.addPrompt({
    template: 'A',
    model: model.model,
    topP: 0.1,
    seed: 1,
    stop: 'END',
    temperature: 0,
    maxTokens: 9,
  })
  await api.run([stepOf('prompt', 'a', { promptId, seed: 3 })], {}, { defaults: { topP: 0.2, seed: 2 } })
  const { top_p: topP, seed, stop, temperature, max_tokens: maxTokens } = (await model.visited()).body
  t.same([topP, seed, [stop].flat(), temperature, maxTokens], [0.2, 3, ['END'], 0, 9])
})
