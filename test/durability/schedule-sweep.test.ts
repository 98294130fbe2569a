// Fails each commit of a schedule that starts an execution and then skips a time, as a crash at that moment would.
import { setImmediate as nextTurn } from 'node:timers/promises'
import t from 'tap'
import { ManualClock } from '../support/clock.js'
import { HOUR, startedTimes, triggerOf } from '../support/schedules.js'
import { approve, call } from '../support/steps.js'
import { sweepCommits } from '../support/sweep.js'
import { startWorld } from '../support/world.js'

const world = await startWorld(t)
const hook = world.actor({})
const webhooks = [{ url: world.url + hook.path, secret: 'whsec_c2VjcmV0', events: ['trigger.skipped'] }]
const clock = new ManualClock()

t.test('each time starts one execution, or is skipped in one message', (t) =>
  sweepCommits(t, { settings: { ...world.settings, webhooks }, fewest: 3, clock }, async (service) => {
    const route = world.actor({})
    const triggers = [{ id: 'hourly', cron: '0 * * * *' }]
    const workflowId = await service.addWorkflow([call('a', route), approve('ok')], { triggers })
    const [first, second] = [clock.now() + HOUR, clock.now() + 2 * HOUR]
    const told = () => hook.visits.filter(({ body }) => body.workflowId === workflowId)
    /** Reading the trigger fails once the service has been stopped, which ends the wait. */
    async function reach(time: number, isDone: (status?: string) => boolean): Promise<void> {
      clock.advance(Math.max(time - clock.now(), 0))
      while (!isDone((await triggerOf(service, workflowId)).lastStatus)) await nextTurn()
    }
    async function drive(): Promise<void> {
      await reach(first, (status) => status === 'waiting')
      await reach(second, () => told().length > 0)
    }
    async function check(): Promise<void> {
      t.strictSame(
        [
          (await startedTimes(service, workflowId)).map(Date.parse),
          new Set(route.visits.map(({ headers }) => headers['idempotency-key'])).size,
          new Set(told().map(({ headers }) => headers['webhook-id'])).size,
          Date.parse((await triggerOf(service, workflowId)).nextTime ?? ''),
        ],
        [[first], 1, 1, second + HOUR],
      )
    }
    return { drive, check }
  }),
)
