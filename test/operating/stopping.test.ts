import t from 'tap'
import { dataOf } from '../support/api.js'
import { startProcess } from '../support/process.js'
import { startService } from '../support/service.js'
import { gateway, silence, startWorld } from '../support/world.js'

const world = await startWorld(t)
const messages = [{ role: 'user', content: 'Hi' }]

t.test('SIGTERM ends a stream at once, and lets a chat in flight finish', async (t) => {
  const service = await startProcess(t, world.settings)
  const answer = gateway<string>()
  const model = world.actor(() => answer.opened)
  const chatting = service.post('/chat', { model: model.model, messages })
  const stream = await fetch(`${service.url}/events`, { headers: { accept: 'text/event-stream' } })
  await model.visited()
  const exited = service.kill('SIGTERM')
  await stream.text()
  answer.open('In time.')
  t.strictSame([dataOf(await chatting).content, await exited], ['In time.', 0])
})

t.test('a chat that outlasts its time is cut off', async (t) => {
  const service = await startService(t, world.settings)
  const model = world.actor(silence)
  const cutOff = t.rejects(service.post('/chat', { model: model.model, messages }), /fetch failed/)
  const { closed } = await model.visited()
  await Promise.all([service.stop(), closed, cutOff])
})
