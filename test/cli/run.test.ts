import { join } from 'node:path'
import t from 'tap'
import { ADMIN_KEY, AUTH, holding } from '../support/access.js'
import type { Json } from '../support/api.js'
import { runCommand, ServiceProcess, startCommand } from '../support/process.js'
import { startService, writeConfiguration, writeFiles } from '../support/service.js'
import { agentOf, refund, startShop } from '../support/shop.js'
import { approve, ask, call, says, stepOf, undoneAt, value, YES } from '../support/steps.js'
import { gateway, silence, startWorld } from '../support/world.js'

const world = await startWorld(t)
const fileOf = (steps: Json[], more?: Json): string =>
  join(writeFiles({ 'flow.json': { id: 'flow', steps, ...more } }), 'flow.json')
const idIn = (text: string): string => /exec-\w+/.exec(text)?.[0] ?? ''

t.test('a file brings what it needs from the folders beside its own, and nothing else', async (t) => {
  const api = await startService(t, { ...world.settings, auth: AUTH, definitions: [] })
  const model = world.actor()
  const folder = writeFiles({
    'mes flux/workflows/café.YAML': `\uFEFFid: cafe\r\nsteps:\r\n  - { id: a, type: prompt, config: { promptId: ask }, gates: [tea] } # judged\r\n`,
    'mes flux/prompts/deep/ask.yml': 'id: ask\ntemplate: "Serve {{ content }}"',
    'mes flux/gates/tea.json': { $schema: 'gate.schema.json', id: 'tea', requirements: [says('tea')] },
    'mes flux/gates/broken.yaml': 'id: [',
    'mes flux/gates/other.json': { id: 'other', requirements: [says('x')] },
  })
  const words = ['run', join(folder, 'mes flux/workflows/café.YAML'), '--model', model.model, '--url', api.url]
  const environment = { STEPGATE_API_KEY: ADMIN_KEY }
  t.strictSame(await runCommand(words, 'tea', environment), { status: 0, out: 'Serve tea\n', err: '' })
  t.strictSame(
    (await holding(api).list('/gates')).map(({ id }) => id),
    ['tea'],
  )
  t.match(await runCommand(words, 'milk', environment), {
    status: 1,
    out: /^$/,
    err: /failed at a \(gate_failed\).*"tea"/,
  })
  t.match(await runCommand(words, 'tea'), { status: 1, err: /STEPGATE_API_KEY/ })
})

t.test('inputs take the types of the schema, and a result that is no text is JSON', async (t) => {
  const inputSchema = { type: 'object', properties: { count: { type: 'integer' }, code: { type: 'string' } } }
  const file = fileOf([value('a', '{{ inputs }}')], { inputSchema })
  const data = `@${join(writeFiles({ 'in.json': '\uFEFF{"code": "x", "more": [1]}' }), 'in.json')}`
  const { out } = await runCommand([
    'run',
    file,
    '-i',
    'count=3',
    '-i',
    'code=007',
    '-i',
    'sum=1=1',
    '--input-data',
    data,
  ])
  t.strictSame(JSON.parse(out), { count: 3, code: '007', sum: '1=1', more: [1] })
  t.match(await runCommand(['run', file, '-i', 'count=many', '--json']), {
    status: 1,
    out: /"VALIDATION_FAILED"/,
    err: /^--input count: Must be/,
  })
  t.match(await runCommand(['run', file, '-i', 'cuont=3', '-i', 'other=1']), {
    status: 0,
    err: /^Warning: [^\n]*"cuont"\. Did you mean "count"\?\n$/,
  })
  for (const slip of [
    ['-i', 'count'],
    ['-i', 'code=a', '-i', 'code=b'],
    ['--input-data', '[1]'],
  ])
    t.equal((await runCommand(['run', file, ...slip])).status, 2)
})

t.test('a type is found behind a reference or among alternatives, or else in the default', async (t) => {
  const properties = {
    referred: { $ref: '#/$defs/count' },
    nullable: { anyOf: [{ type: 'integer' }, { type: 'null' }] },
    either: { oneOf: [{ type: 'integer' }, { type: 'string' }] },
    listed: { anyOf: [{ const: '7' }, { const: 8 }] },
    preset: { default: 5 },
    free: {},
  }
  const inputSchema = { type: 'object', $defs: { count: { type: 'integer' } }, properties }
  const inputs = Object.keys(properties).flatMap((name) => ['-i', `${name}=7`])
  const { out } = await runCommand(['run', fileOf([value('a', '{{ inputs }}')], { inputSchema }), ...inputs])
  t.strictSame(JSON.parse(out), { referred: 7, nullable: 7, either: '7', listed: '7', preset: 7, free: '7' })
})

t.test('a path with a dot in it brings a neighbour once, and a stated result keeps its keys', async (t) => {
  const folder = writeFiles({
    'flow.json': { id: 'flow', steps: [value('a', 'tea', { gates: ['tea'] })], result: { a: '{{ steps.a.result }}' } },
    'gates/tea.json': { id: 'tea', requirements: [says('tea')] },
  })
  t.strictSame(await runCommand(['run', `${folder}/./flow.json`]), { status: 0, out: '{\n  "a": "tea"\n}\n', err: '' })
})

t.test('a refusal is worded in what was typed, and an unknown id gets the likely one', async (t) => {
  const where = ['--url', (await startService(t)).url]
  const refusals = await Promise.all(
    [
      ['run', 'product-blurb', '--model', 'gpt'],
      ['run', 'product-blrub'],
      ['run', 'product-blurb@9'],
      ['check', 'valid-jsno'],
    ].map((words) => runCommand([...words, ...where])),
  )
  t.match(refusals, [
    { status: 1, err: /^--model: Must be/ },
    { status: 1, err: /Did you mean "product-blurb"/ },
    { status: 1, err: /^(?!.*Did you mean)/ },
    { status: 1, err: /Did you mean "valid-json"/ },
  ])
})

t.test('a mended file goes on from a failed execution, and pays for no step twice', async (t) => {
  const api = await startService(t, world.settings)
  const model = world.actor('One')
  const flow = (template: string): string => fileOf([ask('a', model, 'Hi'), value('b', template)])
  const run = (...words: string[]) => runCommand(['run', ...words, '--config', api.configPath])
  const { err } = await run(flow('{{ inputs.absent }}'))
  const resume = ['--resume', idIn(err)]
  t.match(err, `stepgate run --resume ${idIn(err)} --config ${api.configPath}\n`)
  t.hasStrict([await run(flow('{{ previous }}!'), ...resume), model.visits.length], [{ status: 0, out: 'One!\n' }, 1])

  const { executionId: waiting } = await api.run([approve('ok')])
  t.match(
    await Promise.all([run('product-blurb', ...resume), run('flow@1', ...resume), run('flow', '--resume', waiting)]),
    [
      { status: 1, err: /of "flow", not of "product-blurb"/ },
      { status: 2, err: /live revision/ },
      { status: 1, err: /is waiting, and keeps its revision/ },
    ],
  )
})

t.test('--results and --from-step fork an execution that has completed', async (t) => {
  const api = await startService(t, { ...world.settings, definitions: [] })
  const model = world.actor('One', 'Two')
  const { executionId } = await api.run([ask('a', model, 'Hi'), value('b', '{{ previous }}!')])
  const run = (...words: string[]) => runCommand(['run', '--url', api.url, ...words])
  t.hasStrict(await run('--resume', executionId, '--results', '{"a": "Mine"}'), { status: 0, out: 'Mine!\n' })
  t.hasStrict(await run('--resume', executionId, '--from-step', 'a'), { status: 0, out: 'Two!\n' })
  t.match(await run('flow', '--results', '{}'), { status: 2, err: /that --resume names/ })
})

t.test('in its own process it advances no other execution, and leaves a task for later', async (t) => {
  const model = world.actor(silence, 'Late')
  const service = new ServiceProcess(writeConfiguration(world.settings))
  t.teardown(() => service.kill())
  await service.launch()
  await service.start(await service.addWorkflow([ask('a', model, 'Hi')]))
  await model.visited()
  await service.kill()

  const config = ['--config', service.configPath]
  const waiting = await runCommand([
    'run',
    fileOf([stepOf('wait', 'w', { duration: 50 }), approve('ok'), value('a', 'Done')], {
      result: '{{ steps.a.result }}',
    }),
    '--yes',
    ...config,
  ])
  t.match([waiting, model.visits.length], [{ status: 3, err: /approval task of ok: http:.*\/console/ }, 1])
  await service.launch()
  await service.answer((await service.peek(idIn(waiting.err))).tasks[0], YES)
  t.hasStrict(await runCommand(['run', '--resume', idIn(waiting.err), ...config]), { status: 0, out: 'Done\n' })
})

t.test('Ctrl-C cancels and says so, and resuming pays for no step twice', async (t) => {
  const config = ['--config', writeConfiguration(world.settings)]
  const [first, second] = [world.actor('One'), world.actor(silence, 'Two')]
  const { child, ended } = startCommand(['run', fileOf([ask('a', first, 'Hi'), ask('b', second, 'Hi')]), ...config])
  await second.visited()
  child.kill('SIGINT')
  const { status, err } = await ended
  t.match([status, err], [1, /exec-\w+ was cancelled/])
  const { out } = await runCommand(['run', '--resume', idIn(err), ...config])
  t.strictSame([out, first.visits.length], ['Two\n', 1])
})

t.test('Ctrl-C waits for the undos, and the report says what was undone and what was not', async (t) => {
  const [book, drop, slow] = [world.actor({ json: { id: 7 } }), world.actor({ status: 400 }, {}), world.actor(silence)]
  const undo = undoneAt(drop)
  const file = fileOf([call('a', book, { undo }), call('b', book, { undo }), call('c', slow)])
  const { child, ended } = startCommand(['run', file, '--config', writeConfiguration(world.settings)])
  await slow.visited()
  child.kill('SIGINT')
  t.match(await ended, { status: 1, err: /was cancelled[^]*Undone: a\.\nNot undone: b\..*400[^]*--from-step b\n/ })
})

t.test('a second run on the database goes on when the first has left', async (t) => {
  const configPath = writeConfiguration(world.settings)
  const [short, long] = [gateway<string>(), gateway<string>()]
  const [quick, slow] = [world.actor(() => short.opened), world.actor(() => long.opened)]
  const first = startCommand(['run', fileOf([ask('a', quick, 'Hi')]), '--config', configPath])
  await quick.visited()
  const second = runCommand([
    'run',
    fileOf([ask('a', slow, 'Hi'), stepOf('wait', 'w', { duration: 1500 })], { result: '{{ steps.a.result }}' }),
    '--config',
    configPath,
  ])
  await slow.visited()
  long.open('Second')
  short.open('First')
  t.hasStrict(
    [await first.ended, await second, slow.visits.length],
    [{ out: 'First\n' }, { status: 0, out: 'Second\n', err: '' }, 1],
  )
})

t.test('a service that is not there gets one line, with its address', async (t) => {
  const api = await startService(t)
  await api.stop()
  const { status, err } = await runCommand(['run', 'any'], '', { STEPGATE_URL: api.url })
  t.match([status, err], [1, new RegExp(`^No Stepgate service answered at ${api.url}\\. [^\\n]*\\n$`)])
})

t.test('--signal sends a signal once for each key, and a fork says what it copied with the old id', async (t) => {
  const api = await startService(t)
  const name = { name: 'go' }
  const steps = [stepOf('signal', 'a', name, { when: 'execution.id' }), stepOf('signal', 'b', name)]
  const { executionId } = await api.run([...steps, stepOf('fail', 'stop', { message: 'Got {{ previous.n }}.' })])
  const resume = (...words: string[]) => runCommand(['run', '--resume', executionId, '--url', api.url, ...words])
  for (const _time of [1, 2]) t.equal((await resume('--signal', 'go', '--idempotency-key', 'first')).status, 3)
  t.match(await resume('--signal', 'go=oops'), { status: 2, err: /--signal takes/ })
  t.match(await resume('--signal', 'go={"n": 2}'), { status: 1, err: /failed at stop \(aborted\): Got 2\./ })
  t.match((await resume()).err, /^What the step "a" completed is copied/)
})

t.test('with nobody to ask, it shows the tool call that waits for approval', async (t) => {
  const api = await startService(t, { ...world.settings, mcpServers: (await startShop(t)).mcpServers })
  const tools = [{ tool: 'till/refund', approval: true }]
  const workflowId = await api.addWorkflow([ask('help', agentOf(world, [refund(120)]), 'Help.', {}, { tools })])
  t.match((await runCommand(['run', workflowId, '--url', api.url])).err, /approve: till\/refund {"amount":120}/)
})

t.test('in a pipe, it names the steps and counts the items that came from the cache', async (t) => {
  const api = await startService(t, world.settings)
  const [model, cache] = [world.actor(), { ttl: 60_000 }]
  const step = { type: 'prompt', config: { model: model.model, prompt: '{{ item }}' }, cache }
  const workflowId = await api.addWorkflow([
    stepOf('for_each', 'each', { items: '{{ words }}', step }),
    ask('last', model, 'Bye.', { cache }),
  ])
  const run = async (words: string[]): Promise<string> =>
    (await runCommand(['run', workflowId, '--input-data', JSON.stringify({ words }), '--url', api.url])).err
  t.equal(await run(['a', 'b']), '')
  t.equal(await run(['a', 'b', 'c']), 'From the cache: each (2 of 3), last.\n')
})
