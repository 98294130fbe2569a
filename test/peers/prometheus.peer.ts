import { spawnSync } from 'node:child_process'
import t from 'tap'
import { findProgram } from '../support/programs.js'
import { startService } from '../support/service.js'
import { approve, ask, call, says, YES } from '../support/steps.js'
import { startWorld } from '../support/world.js'

t.test('promtool accepts /metrics, with a sample in every one of our families', async (t) => {
  const world = await startWorld(t)
  const receiver = world.actor({ json: {} })
  const secret = `whsec_${Buffer.from('the secret of the test receiver').toString('base64')}`
  const api = await startService(t, { ...world.settings, webhooks: [{ url: world.url + receiver.path, secret }] })
  const gates = [await api.addGate([says('warranty')], { failureAction: 'retry' })]
  const model = world.actor({ status: 503 }, 'A kettle.', 'A kettle with a warranty.')
  const { tasks } = await api.run([
    ask('write', model, 'Write.', { gates }),
    call('publish', world.actor({ json: {} })),
    approve('sign-off'),
  ])
  await api.answer(tasks[0], YES)
  await api.get('/no/such/route')
  await receiver.visited()

  const scrape = async (): Promise<string> => (await fetch(`${api.url}/metrics`)).text()
  let metrics = await scrape()
  // A delivery is counted only after its receiver has answered.
  while (!/^stepgate_webhook_attempts_total/m.test(metrics)) metrics = await scrape()
  const families = metrics.match(/(?<=^# TYPE )stepgate_\w+/gm)
  t.strictSame(
    families?.filter((family) => !metrics.includes(`\n${family}`)),
    [],
  )
  const { status, stdout, stderr } = spawnSync(findProgram('promtool'), ['check', 'metrics'], {
    input: metrics,
    encoding: 'utf8',
  })
  t.strictSame({ status, complaints: stdout + stderr }, { status: 0, complaints: '' })
})
