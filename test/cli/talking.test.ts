// `query`, `chat` and `interactive`.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { runCommand } from '../support/process.js'
import { writeConfiguration, writeFiles } from '../support/service.js'
import { testTools } from '../support/tools.js'
import { startWorld } from '../support/world.js'

const world = await startWorld(t)
const tools = testTools()
const config = [
  '--config',
  writeConfiguration({ ...world.settings, defaultModel: world.actor().model, mcpServers: { kit: tools.settings } }),
]

t.test('query joins its parts, runs beside others, and loses no answer', async (t) => {
  const folder = writeFiles({ 'q.txt': 'From a file' })
  const [joined, written, unwritable, empty] = await Promise.all([
    runCommand(['query', 'Explain', 'this', ...config], 'piped'),
    runCommand(['query', '--file', join(folder, 'q.txt'), '--output', join(folder, 'a.txt'), ...config]),
    runCommand(['query', 'Kept', '--output', join(folder, 'no/a.txt'), ...config]),
    runCommand(['query', ...config]),
  ])
  t.strictSame(
    [joined.out, written.out, readFileSync(join(folder, 'a.txt'), 'utf8')],
    ['Explain this\n\npiped\n', '', 'From a file\n'],
  )
  t.hasStrict([unwritable, empty], [{ status: 1, out: 'Kept\n' }, { status: 2 }])
})

t.test('chat uses tools, remembers, and goes on after a turn that failed', async (t) => {
  const calling = ({ body }: { body: Record<string, unknown> }) => {
    const names = (body.tools as { function: { name: string } }[]).map((tool) => tool.function.name)
    return {
      text: '',
      toolCalls: [[names.find((name) => name.endsWith('note')) ?? '', { text: 'milk' }]] as [string, unknown][],
    }
  }
  const model = world.actor(calling, 'Noted.', { status: 400 }, 'Still here.', 'Afresh.')
  const { status, out, err } = await runCommand(
    ['chat', '-m', model.model, ...config],
    'Note it\r\nBreak\n/histroy\n/tmp/x is what?\n/history\n/clear\nAgain',
  )
  t.match(
    [status, out, err],
    [
      0,
      /^Noted\.\nStill here\.\nuser: Note it\n.*user: \/tmp\/x.*Afresh\.\n$/s,
      /called .*note.*400.*Did you mean "\/history"/s,
    ],
  )
  t.strictSame([model.visits.map(({ messages }) => messages.length), tools.notes()], [[1, 3, 5, 5, 1], ['milk']])
  t.match((await runCommand(['chat', '-s', 'kot', ...config], 'Hi')).err, /^--server: .*Did you mean "kit"/)
  t.match(await runCommand(['chat'], 'Hi'), { status: 1, err: /needs a model/ })
})

t.test('interactive calls tools, and goes on after a slip', async (t) => {
  const { status, out, err } = await runCommand(
    ['interactive', ...config],
    '/help\n/tools-all\n/ping\n/call kit\n/call kot note {}\n/call kit note {"text": "by hand"}\n/exit\n/ping',
  )
  t.match(
    [status, out, err],
    [0, /\/call <server>.*kit note\n.*"type".*kit answered in/s, /Write \/call.*Did you mean "kit"/s],
  )
  t.strictSame([tools.notes().at(-1), out.match(/answered in/g)?.length], ['by hand', 1])
})
