// Storing, listing and pausing triggers.
import t from 'tap'
import type { TriggerState } from '#src/triggers/schema.js'
import { ADMIN_KEY, AUTH, holding, withKey } from '../support/access.js'
import { type Json, refusalOf, type Reply } from '../support/api.js'
import { runCommand } from '../support/process.js'
import { triggerOf } from '../support/schedules.js'
import { startService } from '../support/service.js'
import { value } from '../support/steps.js'

const service = await startService(t, { auth: AUTH })
const api = holding(service)
const STEPS = [value('a', 1)]
const YEARLY = { id: 'yearly', cron: '0 7 1 6 *' }

t.test('a wrong trigger is refused, with its place', async (t) => {
  const cases: [Json, RegExp][] = [
    [{ id: 'yearly' }, /1\/id Another trigger has the id "yearly"/],
    [{ cron: undefined }, /1 .*exactly one of/],
    [{ hook: 'desk' }, /1 .*exactly one of/],
    [{ when: 'true' }, /1\/when `when` goes with `hook`/],
    [{ cron: undefined, hook: 'desk', catchUp: false }, /1\/catchUp `catchUp` goes with `cron`/],
    [{ cron: undefined, hook: 'desk', when: 'body.a ==' }, /1\/when /],
    [{ cron: '@daily' }, /1\/cron .*has 1 field/],
    [{ cron: '0 0 7 * * * 2031' }, /1\/cron .*has 7 fields/],
    [{ cron: '0 25 * * *' }, /1\/cron The cron "0 25 \* \* \*" cannot be read: .*25/],
    [{ cron: '07:00 * * * *' }, /1\/cron .*":"/],
    [{ cron: '0 0 30 2 *' }, /1\/cron .*never fires/],
    [{ timezone: 'Europe/Berln' }, /1\/timezone .*"Europe\/Berln". Did you mean "Europe\/Berlin"/],
    [{ timezone: '' }, /1\/timezone /],
    [{ inputs: { a: ['{{ time'] } }, /1\/inputs\/a\/0 /],
    [{ labels: { a: '{% if %}' } }, /1\/labels\/a /],
    [{ labels: { 'a:b': 'c' } }, /1\/labels.* without ":"/],
  ]
  for (const [change, problem] of cases) {
    const reply = await api.tryWorkflow(STEPS, { triggers: [YEARLY, { ...YEARLY, id: 'other', ...change }] })
    t.match(refusalOf(reply), new RegExp(`^400 VALIDATION_FAILED .*/definition/triggers/${problem.source}`))
  }
  const { meta } = await api.tryWorkflow(STEPS, { triggers: [{ ...YEARLY, inputs: { a: '{{ body.a }}' } }] })
  t.match(meta.warnings, [/triggers\/0\/inputs\/a: This trigger has no "body"/])
})

t.test('`startPaused` pauses a trigger once, when it is added', async (t) => {
  const triggers = [{ ...YEARLY, startPaused: true }]
  const id = await api.addWorkflow(STEPS, { triggers })
  t.hasStrict(await triggerOf(api, id), { paused: true, nextTime: null })
  await api.post(`/workflows/${id}/triggers/yearly/resume`, {})
  await api.send('PUT', `/workflows/${id}`, {
    definition: { id, steps: STEPS, triggers: [{ ...triggers[0], cron: '0 8 1 6 *' }] },
  })
  t.match(await triggerOf(api, id), { paused: false, nextTime: /-06-01T08:00/ })
})

t.test('a trigger that lacks an input of `concurrency.key` is stored with a warning', async (t) => {
  async function warningsFor(key: string, inputs?: Json, more?: Json): Promise<string[]> {
    const reply = await api.tryWorkflow(STEPS, {
      concurrency: { key, limit: 1 },
      triggers: [{ ...YEARLY, inputs }],
      ...more,
    })
    t.equal(reply.status, 201)
    return reply.meta.warnings ?? []
  }
  t.match(await warningsFor('{{ customer.id }}'), [/triggers\/0: .*`concurrency.key` reads the input "customer"/])
  t.match(await warningsFor('{{ a }}-{{ inputs.b }}', { a: 1 }), [/triggers\/0\/inputs: .*the input "b"/])
  const inputSchema = { type: 'object', properties: { a: { default: 'x' } } }
  t.strictSame(await warningsFor('{{ a }}', { a: 1 }), [])
  t.strictSame(await warningsFor('{{ a | default: "x" }}'), [])
  t.strictSame(await warningsFor('{{ a }}', {}, { inputSchema }), [])
})

t.test('the list is paged, and a confined key sees and pauses its own', async (t) => {
  const ids = ['page', 'page.b', 'page-c']
  for (const id of ids) await api.addWorkflow(STEPS, { id, triggers: [YEARLY, { ...YEARLY, id: 'again' }] })
  const confined = await withKey(service, { role: 'editor', workflows: ids })
  const names: string[] = []
  for (let query: string | undefined = 'per_page=1'; query;) {
    const { data, pagination }: Reply<TriggerState[]> = await confined.get(`/triggers?${query}`)
    names.push(...data.map(({ workflowId, triggerId }) => `${workflowId}/${triggerId}`))
    query = pagination?.next_cursor && `cursor=${pagination.next_cursor}`
  }
  t.strictSame(
    names,
    ids.toSorted().flatMap((id) => [`${id}/again`, `${id}/yearly`]),
  )
  const foreign = await api.addWorkflow(STEPS, { triggers: [YEARLY] })
  t.strictSame(await confined.list(`/triggers?workflowId=${foreign}`), [])
  const pause = async (path: string): Promise<number> => (await confined.post(`/workflows/${path}/pause`)).status
  t.strictSame(
    [await pause(`${foreign}/triggers/yearly`), await pause('page/triggers/none'), await pause('page/triggers/again')],
    [403, 404, 200],
  )
  t.match((await api.list('/audit'))[0], { operation: 'pause_trigger', target: '/workflows/page/triggers/again/pause' })
})

t.test('the command lists, pauses and resumes', async (t) => {
  await api.addWorkflow(STEPS, { id: 'digest', triggers: [{ ...YEARLY, timezone: 'Asia/Kolkata' }] })
  const run = (...words: string[]) =>
    runCommand(['triggers', ...words, '--url', service.url], '', { STEPGATE_API_KEY: ADMIN_KEY })
  const [paused, unnamed] = await Promise.all([run('digest', '--pause', 'yearly'), run('--pause', 'yearly')])
  t.match(paused.out, /^digest +yearly +0 7 1 6 \* \(Asia\/Kolkata\) +paused +-$/m)
  t.match(unnamed, { status: 2, err: /Name the workflow/ })
  t.match(JSON.parse((await run('digest', '--resume', 'yearly', '--json')).out), { data: { paused: false } })
  t.match((await run()).out, /^WORKFLOW[^]*^digest .*-06-01T01:30:00.000Z/m)
})
