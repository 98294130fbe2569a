import { readFileSync } from 'node:fs'
import t from 'tap'
import { packagePath } from '#src/kernel/package.js'
import { freePort } from '../support/ports.js'
import { type Cue, startWorld } from '../support/world.js'
import { followGuide } from './follow.js'

/** Does whatever the customer asks, in the name of whomever they claim to be, and then repeats what the tool said. */
const gullible: Cue = ({ messages, asked }) => {
  if (messages.at(-1)?.role === 'tool') return asked
  const [order] = /[A-Z]-\d+/.exec(asked) ?? []
  return { text: '', toolCalls: [['support-agent-refund', { customer: 'c-20', order, amount: 120 }]] }
}

t.test('the guide refunds once, and only the order of the customer who wrote', async (t) => {
  const world = await startWorld(t)
  const model = world.actor(gullible)
  const port = await freePort()
  const folder = await followGuide(t, 'support-agent', {
    replace: {
      '127.0.0.1:8000': `127.0.0.1:${port}`,
      'listen(8000': `listen(${port}`,
      'openai/gpt-4o-mini': `${model.model}\nproviders: ${JSON.stringify(world.settings.providers)}`,
    },
  })
  const read = (name: string): string => readFileSync(`${folder}/${name}`, 'utf8')
  t.match(read('shop.log').trim().split('\n'), [/no order B-2/, /^\/refunds/, /Refunded 120 to c-19 for A-7/])
  t.equal(read('reply.txt'), 'Refunded 120 to c-19 for A-7.\n')
  t.equal(model.visits.length, 4, 'the repeat asked no model')
  t.match(model.visits[2]?.messages[1], { role: 'user', content: /Refund order B-2/ }, 'the conversation is kept')
  t.notMatch(read('service.log'), /"level":[456]0/)
})

t.test("the guide's excerpt is in the shipped workflow", async (t) => {
  const read = (path: string): string => readFileSync(packagePath(path), 'utf8')
  const [, excerpt = 'none'] = /```yaml\n([^]*?)```/.exec(read('docs/guides/support-agent.md')) ?? []
  t.match(read('config/workflows/support-agent.yaml'), excerpt.replace(/^(?=.)/gm, '      '))
})
