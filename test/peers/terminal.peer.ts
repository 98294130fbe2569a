// `stepgate run` at a terminal, which util-linux's `script` provides.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readFileSync } from 'node:fs'
import { stripVTControlCharacters } from 'node:util'
import t, { type Test } from 'tap'
import { packagePath } from '#src/kernel/package.js'
import { bareEnvironment, MAIN } from '../support/process.js'
import { findProgram } from '../support/programs.js'
import { scanOf, urlOf } from '../support/scans.js'
import { startService, writeFiles } from '../support/service.js'
import { agentOf, refund, startShop } from '../support/shop.js'
import { approve, ask, loopOver, says, stepOf } from '../support/steps.js'
import { gateway, startWorld } from '../support/world.js'

const BACKSPACE = '\x7f'
const DOWN = '\x1b[B'

const world = await startWorld(t)
const shop = await startShop(t)
const api = await startService(t, { ...world.settings, mcpServers: shop.mcpServers })

interface Terminal {
  /** Waits until `question` is on the screen, after all that was waited for before, and then types. */
  reply: (question: string, keys?: string) => Promise<void>
  /** All that has been shown. */
  transcript: () => string
  terminate: () => void
  status: Promise<unknown>
}

function runAtTerminal(t: Test, words: string, command = 'run'): Terminal {
  const line = `unset NODE_OPTIONS NODE_V8_COVERAGE; stty cols 200 rows 50; echo pid $$; exec '${process.execPath}' '${MAIN}' ${command} ${words}`
  const child = spawn(findProgram('script'), ['--quiet', '--return', '--command', line, '/dev/null'], {
    env: bareEnvironment({ STEPGATE_URL: api.url }),
  })
  t.teardown(() => child.kill())
  let [screen, transcript] = ['', '']
  let pid: string | undefined
  child.stdout.setEncoding('utf8').on('data', (text: string) => {
    screen += stripVTControlCharacters(text)
    transcript += stripVTControlCharacters(text)
    pid ??= /^pid (\d+)\s/.exec(screen)?.[1]
  })
  return {
    async reply(question, keys = '') {
      while (!screen.includes(question)) await once(child.stdout, 'data')
      screen = screen.slice(screen.indexOf(question) + question.length)
      child.stdin.write(keys)
    },
    transcript: () => transcript,
    terminate: () => void process.kill(Number(pid), 'SIGTERM'),
    status: once(child, 'exit').then(([status]: unknown[]) => status),
  }
}

t.test('it asks before a step, takes the answers, and shows the repair', async (t) => {
  const gates = [await api.addGate([says('tea')], { failureAction: 'retry' })]
  const { reply, status } = runAtTerminal(
    t,
    await api.addWorkflow([stepOf('prompt', 'menu', { prompt: 'Hi' }, { gates })]),
  )
  await reply('Run the prompt step menu?', '\r')
  await reply('Your answer for menu', 'Coffee\t\r')
  await reply('menu is being repaired')
  await reply('Your answer for menu', 'Green tea\t\r')
  await reply('completed:')
  await reply('Green tea')
  t.equal(await status, 0)
})

t.test("the README's run shows what the README says", async (t) => {
  const [, shown = ''] = /^```text\n([^]*?)\n```/m.exec(readFileSync(packagePath('README.md'), 'utf8')) ?? []
  const { reply, status } = runAtTerminal(t, 'checked-answer --yes')
  for (const line of shown.split('\n'))
    await (line.startsWith('> ') ? reply('Your answer', `${line.slice(2)}\t\r`) : reply(line))
  t.equal(await status, 0)
})

t.test('an approval is asked for while another step still runs, with each field that it requires', async (t) => {
  const finish = gateway<string>()
  const steps = [
    ask(
      'slow',
      world.actor(() => finish.opened),
      'Hi',
    ),
    approve('ok', { needs: [] }, { schema: { type: 'object', required: ['ticket'], properties: {} } }),
  ]
  const workflowId = await api.addWorkflow(steps, { result: '{{ steps.ok.result.data }}' })
  const { reply, status } = runAtTerminal(t, `${workflowId} --yes`)
  await reply('Approve ok?', '\r')
  await reply('ticket', 'T-7\r')
  await reply('Comment', '\r')
  await reply('ok done')
  finish.open('Late')
  await reply('"ticket": "T-7"')
  t.equal(await status, 0)
})

t.test('a field takes only what it can hold, and what was typed outlives a refusal', async (t) => {
  const properties = {
    reason: { type: 'string' },
    amount: { type: 'number', maximum: 90 },
    urgent: { type: 'boolean' },
  }
  const schema = { type: 'object', required: ['reason', 'amount'], properties }
  const workflowId = await api.addWorkflow([approve('ok', {}, { schema })], { result: '{{ steps.ok.result }}' })
  const { reply, status } = runAtTerminal(t, `${workflowId} --yes`)
  await reply('Approve ok?', '\r')
  await reply('reason', '\r')
  await reply('This is required', 'Late\r')
  await reply('amount', '120x\r')
  await reply('Must be a number', `${BACKSPACE}\r`)
  await reply('urgent', `${DOWN}\r`)
  await reply('Comment', 'As agreed\r')
  await reply('/data/amount: ')
  await reply('Approve ok?', '\r')
  await reply('reason', '\r')
  await reply('amount', `${BACKSPACE}\r`)
  await reply('urgent', '\r')
  await reply('Comment', '\r')
  t.equal(await status, 0)
  const [{ executionId } = {}] = await api.list(`/workflows/${workflowId}/executions`)
  t.hasStrict((await api.peek(String(executionId))).finalResult, {
    comment: 'As agreed',
    data: { reason: 'Late', amount: 12, urgent: true },
  })
})

t.test('an answer that breaks its schema is offered again, to be mended', async (t) => {
  const step = stepOf('prompt', 'count', { prompt: 'Hi', responseSchema: { type: 'object', required: ['n'] } })
  const { reply, status } = runAtTerminal(t, `${await api.addWorkflow([step])} --yes`)
  await reply('Your answer for count', '{"m": 1}\t\r')
  await reply('is required')
  await reply('Your answer for count', `${BACKSPACE}, "n": 2}\t\r`)
  await reply('completed:')
  await reply('"m": 1')
  t.equal(await status, 0)
})

t.test("an escalation shows each gate that objects, and offers the step's own result to correct", async (t) => {
  const gateIds = await Promise.all(
    ['please', 'thanks'].map((word) => api.addGate([says(word)], { failureAction: 'escalate' })),
  )
  const gates = gateIds.map((gateId) => ({ gateId, content: '{{ result.body }}' }))
  const workflowId = await api.addWorkflow([
    stepOf('transform', 'mail', { value: { to: 'Zoe', body: 'Hello' } }, { gates }),
    stepOf('prompt', 'note', { prompt: 'Hi' }),
  ])
  const { reply, status } = runAtTerminal(t, `${workflowId} --yes`)
  for (const gateId of gateIds) await reply(`${gateId} turned this down`)
  await reply('Let it through?', `${DOWN}\r`)
  await reply('The correction', '\t\r')
  await reply('Your answer for note', '\t\r')
  await reply('That is empty', '\r')
  await reply('Your answer for note', 'Sent\t\r')
  t.equal(await status, 0)
  const [{ executionId } = {}] = await api.list(`/workflows/${workflowId}/executions`)
  const { mail, note } = (await api.peek(String(executionId))).stepResults
  t.strictSame([mail?.result, note?.result], [{ to: 'Zoe', body: 'Hello' }, 'Sent'])
})

t.test('SIGTERM at a question cancels the execution', async (t) => {
  const { reply, terminate, status } = runAtTerminal(t, `${await api.addWorkflow([approve('ok')])} --yes`)
  await reply('Approve ok?')
  terminate()
  await reply('was cancelled')
  t.equal(await status, 1)
})

t.test('it says why a step or an item is held, which no event tells', async (t) => {
  const model = world.actor({ status: 429, headers: { 'retry-after': '600' } })
  const loop = loopOver('each', [1, 2, 3], ask('', model, 'Hi'))
  const first = ask('first', model, 'Hi')
  const pause = stepOf('wait', 'pause', { duration: 500 }, { needs: [] })
  const { reply, terminate } = runAtTerminal(t, `--yes ${await api.addWorkflow([first, pause, loop])}`)
  await reply('each waits for a rate limit')
  await reply('each/2 waits for a rate limit')
  terminate()
  await reply('was cancelled')
  t.pass()
})

t.test('a file is asked for by its path, handed over with a task, and never shown as base64', async (t) => {
  const scan = scanOf(100, 100)
  const folder = writeFiles({ 'scan.png': scan, 'a.txt': 'a' })
  const image = { type: 'string', contentMediaType: 'image/png' }
  const steps = [
    stepOf('prompt', 'read', { prompt: 'Read it.', attachments: ['{{ invoice }}'], model: 'caller' }),
    { ...ask('copy', world.actor(), 'Here: {{ invoice }}'), dependencies: ['read'] },
    approve(
      'sign',
      { dependencies: ['copy'] },
      { message: '{{ invoice }}', schema: { properties: { receipt: image } } },
    ),
  ]
  const workflowId = await api.addWorkflow(steps, {
    inputSchema: { required: ['invoice'], properties: { invoice: image } },
  })
  const { reply, status, transcript } = runAtTerminal(t, `${workflowId} --yes`)
  await reply('invoice: the path of a file (image/png)', `${folder}/a.txt\r`)
  await reply('a.txt: Must be a file of type image/png, not text/plain.')
  await reply('invoice: the path of a file', `${BACKSPACE.repeat(5)}scan.png\r`)
  await reply('Your answer for read')
  const copy = /\[image\/png, 10\.2 kB\] (\S+attachment-1\.png)/.exec(transcript())?.[1] ?? ''
  t.ok(readFileSync(copy).equals(scan))
  await reply('', 'Ninety\t\r')
  await reply('Approve sign?', '\r')
  await reply('receipt: the path of a file', `${folder}/scan.png\r`)
  await reply('Comment', '\r')
  await reply('Here: [image/png, 10.2 kB]')
  t.equal(await status, 0)
  const execution = await api.peek(/exec-\w+/.exec(transcript())?.[0] ?? '')
  t.hasStrict(execution.stepResults.sign?.result, { data: { receipt: urlOf('image/png', scan) } })
  t.notOk(existsSync(copy))
  t.notMatch(transcript(), urlOf('image/png', scan).slice(22, 50))
})

t.test("a model's tool call is shown, and its arguments can be changed", async (t) => {
  const tools = [{ tool: 'till/refund', arguments: { customer: 'zoe' }, approval: true }]
  const workflowId = await api.addWorkflow([ask('help', agentOf(world, [refund(120)]), 'Help.', {}, { tools })])
  const { reply, status } = runAtTerminal(t, `${workflowId} --yes`)
  await reply('The model wants to call till/refund')
  await reply('"customer": "zoe"')
  await reply('Make this call?', `${DOWN}\r`)
  await reply('The arguments, as JSON', `${BACKSPACE.repeat(3)}}\t\r`)
  await reply('Comment (optional)', '\r')
  t.strictSame([await status, shop.refunds], [0, [{ amount: 12, customer: 'zoe' }]])
})

t.test('a bulk action shows its count, and does nothing without a yes', async (t) => {
  const workflowId = await api.addWorkflow([approve('ok')])
  const { executionId } = await api.execute(workflowId)
  for (const [key, exit, status] of [
    ['n', 1, 'waiting'],
    ['y', 0, 'cancelled'],
  ] as const) {
    const terminal = runAtTerminal(t, `--workflow ${workflowId} --cancel`, 'executions')
    await terminal.reply('Cancel 1 execution?', key)
    t.strictSame([await terminal.status, (await api.peek(executionId)).status], [exit, status])
  }
})

t.test('`tasks` asks for the answer to one task, and Ctrl-C leaves it open', async (t) => {
  const workflowId = await api.addWorkflow([approve('ok')])
  const { executionId, tasks } = await api.execute(workflowId, { inputs: { text: 'It broke.' } })
  const leaving = runAtTerminal(t, tasks[0]?.taskId ?? '', 'tasks')
  await leaving.reply('It broke.')
  await leaving.reply('Approve ok?', '\x03')
  t.strictSame([await leaving.status, (await api.peek(executionId)).status], [3, 'waiting'])
  const answering = runAtTerminal(t, tasks[0]?.taskId ?? '', 'tasks')
  await answering.reply('Approve ok?', '\r')
  await answering.reply('Comment (optional)', '\r')
  t.strictSame([await answering.status, (await api.peek(executionId)).status], [0, 'completed'])
})
