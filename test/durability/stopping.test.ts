import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import t from 'tap'
import { bareEnvironment, MAIN, plainNode, startProcess } from '../support/process.js'
import { writeConfiguration } from '../support/service.js'
import { ask, endOf } from '../support/steps.js'
import { gateway, startWorld } from '../support/world.js'

const world = await startWorld(t)

t.test('a log on a full disk does not keep the process from ending', { skip: !existsSync('/dev/full') }, async (t) => {
  const words = [MAIN, 'mcp', '--config', writeConfiguration({ log: { level: 'info' } })]
  const bridge = spawn('sh', plainNode(words, 'exec 2>/dev/full'), { env: bareEnvironment(), stdio: 'ignore' })
  t.teardown(() => bridge.kill('SIGKILL'))
  t.strictSame(await once(bridge, 'exit'), [0, null])
})

t.test('SIGTERM lets a call in flight finish, ends streams, and exits 0', async (t) => {
  const service = await startProcess(t, world.settings)
  const answer = gateway<string>()
  const model = world.actor(() => answer.opened, 'second')
  const executionId = await service.start(await service.addWorkflow([ask('a', model, 'A'), ask('b', model, 'B')]))
  await model.visited()
  let exited: Promise<number | null> | undefined
  for await (const _message of service.stream(`/executions/${executionId}/events`)) exited ??= service.kill('SIGTERM')
  answer.open('first')
  t.equal(await exited, 0)
  t.strictSame([endOf(await (await service.launch()).rested(executionId)), model.asked], ['completed', ['A', 'B']])
})
