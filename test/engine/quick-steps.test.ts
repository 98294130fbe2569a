// The shortcuts of the embedded driver must change nothing that a caller sees.
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import t from 'tap'
import { createRenderNow } from '#src/executions/embedded/render-now.js'
import { fromRow } from '#src/executions/log-row.js'
import type { Execution } from '#src/executions/schema.js'
import { Values } from '#src/executions/values.js'
import { DEFAULT_LIMITS } from '#src/kernel/limits.js'
import type { Node } from '#src/workflows/program.js'
import { type Service, startService } from '../support/service.js'
import { approve, endOf, resultsOf, stepOf, value } from '../support/steps.js'

function eventsOf({ folder }: Service, executionId: string, path: string): string[] {
  const db = new Sqlite(join(folder, 'test.db'), { readonly: true })
  const rows = db.prepare('select events from execution_log where execution_id = ? order by sequence').pluck()
  const events = (rows.all(executionId) as string[]).flatMap(fromRow)
  db.close()
  return events.filter((event) => event.path === path).map(({ type }) => type)
}

t.test('a template is rendered without a command, unless it is too large for the main thread', async (t) => {
  const api = await startService(t)
  const small = await api.addWorkflow([value('a', '{{ inputs.n | plus: 1 }}')])
  const logs = new Set<string>()
  // A render that finds the main thread's time used up is a command too, so one execution would prove nothing.
  for (let n = 0; n < 20; n++) {
    const execution = await api.execute(small, { inputs: { n } })
    t.equal(resultsOf(execution).a, n + 1)
    logs.add(eventsOf(api, execution.executionId, '/a').join())
  }
  t.ok(logs.has('step.opened,step.started,step.completed'))
  const large = await api.run([value('a', '{{ (1..40000) }}')])
  t.equal((resultsOf(large).a as number[]).at(-1), 40_000)
  t.ok(eventsOf(api, large.executionId, '/a').includes('work.ordered'))
})

t.test('what is rendered at once counts toward the bytes that an execution may store', async (t) => {
  const api = await startService(t, { limits: { executionBytes: 1000 } })
  const steps = ['a', 'b', 'c'].map((id) => value(id, `${id.repeat(400)}{{ 1 }}`))
  t.match(endOf(await api.run(steps)), /^failed limit_exceeded at c: .*limits.executionBytes/)
})

t.test('an unexpected error in a render is left to a command, where it fails only its step', async (t) => {
  function runNow(): never {
    throw new RangeError('Maximum call stack size exceeded')
  }
  const reader = new Values(async () => new Map()).readerWith('exec', () => undefined)
  const renderNow = createRenderNow(
    { runNow, limits: DEFAULT_LIMITS },
    () => reader,
    () => t.fail('A value was kept'),
  )
  const node = { type: 'transform', reads: { names: [] } } as object as Node
  t.equal(renderNow('a', { executionId: 'exec', inputs: null, steps: { fields: [] }, names: [] }, node), undefined)
})

t.test('the reply to a start is what the log gives after a restart', async (t) => {
  const api = await startService(t)
  const first = value('first', { text: '{{ inputs.text | upcase }}' })
  const endings = {
    completed: value('last', '{{ steps.first.result.text | size }}'),
    failed: value('last', '{{ steps.first.result.missing }}'),
    waiting: approve('last', {}, { message: 'Send {{ steps.first.result.text }}?' }),
  }
  const replies: Execution[] = []
  for (const [status, last] of Object.entries(endings)) {
    for (const between of [[], [stepOf('wait', 'pause', { duration: 1 })]]) {
      const workflowId = await api.addWorkflow([first, ...between, last])
      const inputs = { text: 'a text that is too long to stay in its event' }
      const { data } = await api.post<Execution>(`/workflows/${workflowId}/execute?wait=20000`, { inputs })
      t.equal(data.status, status)
      replies.push(data)
    }
  }
  const addresses = [api.url, (await api.restart()).url]
  // What is still under way goes on taking time.
  const lasting = ({ estimatedCompletion: _estimate, ...execution }: Execution): unknown =>
    JSON.parse(
      addresses.reduce((json, url) => json.replaceAll(url, ''), JSON.stringify(execution)),
      (_key, each: { status?: string } | null) => (each?.status === 'waiting' ? { ...each, duration: 0 } : each),
    )
  for (const reply of replies) t.strictSame(lasting(await api.peek(reply.executionId)), lasting(reply))
})
