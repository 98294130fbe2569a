// `stepgate run` at a terminal, which util-linux's `script` provides.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { stripVTControlCharacters } from 'node:util'
import t, { type Test } from 'tap'
import { bareEnvironment, MAIN } from '../support/process.js'
import { findProgram } from '../support/programs.js'
import { startService } from '../support/service.js'
import { approve, ask, says, stepOf } from '../support/steps.js'
import { gateway, startWorld } from '../support/world.js'

const world = await startWorld(t)
const api = await startService(t, world.settings)

interface Terminal {
  /** Waits until `question` is on the screen, after all that was waited for before, and then types. */
  reply: (question: string, keys?: string) => Promise<void>
  status: Promise<unknown>
}

function runAtTerminal(t: Test, words: string): Terminal {
  const line = `unset NODE_OPTIONS NODE_V8_COVERAGE; stty cols 200 rows 50; exec '${process.execPath}' '${MAIN}' run ${words}`
  const child = spawn(findProgram('script'), ['--quiet', '--return', '--command', line, '/dev/null'], {
    env: bareEnvironment({ STEPGATE_URL: api.url }),
  })
  t.teardown(() => child.kill())
  let screen = ''
  child.stdout.setEncoding('utf8').on('data', (text: string) => (screen += stripVTControlCharacters(text)))
  return {
    async reply(question, keys = '') {
      while (!screen.includes(question)) await once(child.stdout, 'data')
      screen = screen.slice(screen.indexOf(question) + question.length)
      child.stdin.write(keys)
    },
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
