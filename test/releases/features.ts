// Fills a database with what release 1.1.0 added around executions: queues, triggers, memory, suites, releases, drop-in calls.
import assert from 'node:assert/strict'
import { createHmac } from 'node:crypto'
import { setTimeout as pause } from 'node:timers/promises'
import type { Execution } from '#src/executions/schema.js'
import { type Api, dataOf, type Json } from '../support/api.js'
import { ChatClient, type ChatReply } from '../support/drop-in.js'
import { type Answer, onDesk } from '../support/hooks.js'
import { Releasable } from '../support/releases.js'
import { triggerOf } from '../support/schedules.js'
import { approve, ask, call, requirement, says, value, YES } from '../support/steps.js'
import { addSuite, runSuite } from '../support/suites.js'
import type { Instance } from './host.js'
import { ADMIN_KEY, HELD_NOTE, HOOK_SECRET, type Stage } from './stage.js'

const HOUR_MS = 3_600_000
const WEEK_MS = 7 * 24 * HOUR_MS

/** Reads until the reading is as wanted. It is for a hold and a schedule's start, whose events cannot be waited for. */
export async function pollUntil<Reading>(
  read: () => Promise<Reading> | Reading,
  isWanted: (reading: Reading) => unknown,
): Promise<Reading> {
  for (const deadline = performance.now() + 60_000; ;) {
    const reading = await read()
    if (isWanted(reading)) return reading
    assert.ok(performance.now() < deadline, `It is still ${JSON.stringify(reading)}`)
    await pause(20)
  }
}

/** The same delivery each time. Its scheme signs no time, so it is valid on any date. */
export function deliverOrder(api: Api): Promise<Answer> {
  const body = JSON.stringify({ order: 1042 })
  return api.post('/hooks/desk', body, { 'x-signature': createHmac('sha256', HOOK_SECRET).update(body).digest('hex') })
}

/** The same drop-in calls each time, by their idempotency keys. */
export function dropInCalls(
  api: Api,
  { actors }: Stage,
): Record<'passed' | 'escalated' | 'workflow' | 'inFlight', () => Promise<ChatReply>> {
  const through = (gateId: string | undefined, model: string, key: string) => (): Promise<ChatReply> =>
    new ChatClient(api, gateId, { authorization: `Bearer ${ADMIN_KEY}` }).complete(
      { model, user: key },
      { 'idempotency-key': key },
    )
  return {
    passed: through('passing', actors.writer.model, 'passed'),
    escalated: through('escalating', actors.writer.model, 'escalated'),
    workflow: through(undefined, 'assistant', 'workflow'),
    inFlight: through('passing', actors.slowWriter.model, 'in-flight'),
  }
}

/** Waits until the step `busy` is held for that reason. */
export async function untilHeld(api: Api, executionId: string, reason: string): Promise<void> {
  await pollUntil(
    () => api.peek(executionId),
    ({ stepResults }) => stepResults.busy?.waitingFor === reason,
  )
}

/**
 * Leaves what needs time to have passed: a schedule that has fired, and a hold that has ended. It goes back an hour and
 * then starts again at midnight, which is the time at which every record is read.
 */
export async function passAnHour({ api, restart }: Instance, { actors: { recovering } }: Stage): Promise<void> {
  await restart(-HOUR_MS)
  const inputs = { since: '{{ lastCompletedTime }}', until: '{{ time }}' }
  const steps = [value('window', '{{ inputs }}')]
  await api.addWorkflow(steps, { id: 'nightly', triggers: [{ id: 'midnight', cron: '0 0 * * *', inputs }] })
  const paused = { id: 'morning', cron: '0 7 * * *', timezone: 'Europe/Berlin', startPaused: true }
  await api.addWorkflow(steps, { id: 'dormant', triggers: [paused] })
  await api.addWorkflow([ask('busy', recovering, 'Write.')], { id: 'deferred' })
  const deferred = await api.start('deferred')
  await recovering.visited()
  await api.execute('deferred')
  await api.execute('deferred')
  await untilHeld(api, deferred, 'rate_limit')
  await restart(HOUR_MS)
  await api.rested(deferred)
  await pollUntil(
    () => triggerOf(api, 'nightly'),
    ({ lastStatus }) => lastStatus === 'completed',
  )
}

/** One execution has ended, the next has been given its place, and the third is queued. */
async function leaveQueue(api: Api, { actors: { shop } }: Stage): Promise<void> {
  const id = await api.addWorkflow([call('before', shop), approve('ok', {}, { approvers: ['ops'] })], {
    id: 'one-at-a-time',
    concurrency: { key: '{{ customer }}', limit: 1 },
  })
  const request = { inputs: { customer: 'c-19' } }
  const first = await api.execute(id, request)
  const second = await api.start(id, request)
  await api.start(id, request)
  await api.answer(first.tasks[0], YES)
  await api.until(second, 'task.created')
}

/** One delivery starts an execution, queues one behind a paused trigger, and fails to start a third. */
async function leaveDelivery(api: Api, { actors: { shop } }: Stage): Promise<void> {
  const inputs = { order: '{{ body.order }}' }
  const triggers = {
    listening: onDesk('paid', { inputs }),
    'listening-later': onDesk('paid', { inputs, startPaused: true }),
    mishearing: onDesk('paid', { inputs: { order: '{{ body.absent }}' } }),
  }
  for (const [id, trigger] of Object.entries(triggers))
    await api.addWorkflow([call('before', shop), value('after', '{{ order }}')], { id, triggers: [trigger] })
  const { executions } = dataOf(await deliverOrder(api))
  await api.rested(executions.find(({ workflowId }) => workflowId === 'listening')?.executionId ?? '')
}

export const converse = (api: Api, text: string): Promise<Execution> => api.execute('chat', { inputs: { text } })

async function leaveMemory(api: Api, { actors: { parrot, writer } }: Stage): Promise<void> {
  await api.addWorkflow([ask('reply', parrot, '{{ text }}', {}, { conversation: 'c-19', maxTurns: 5 })], { id: 'chat' })
  for (const text of ['one', 'two']) await converse(api, text)
  const midConversation = parrot.visited(parrot.visits.length + 1)
  await api.start('chat', { inputs: { text: HELD_NOTE } })
  await midConversation

  const cached = ask('draft', writer, 'Write.', { gates: ['judged'], cache: { ttl: WEEK_MS } })
  await api.addWorkflow([cached, approve('ok')], { id: 'caching' })
  await api.answer((await api.execute('caching')).tasks[0], YES)
  await api.execute('caching')
  await api.execute('caching', { executionOptions: { cache: false } })
}

/** Revision 1 is released behind a suite, 2 is its canary, and 3 is a draft. An execution waits on either side. */
async function leaveRelease(api: Api, { actors: { shop, writer, parrot } }: Stage): Promise<void> {
  const edition = (name: string): Json => ({
    steps: [call('before', shop), ask('draft', writer, 'Write.'), approve('ok')],
    result: name,
  })
  const workflow = new Releasable(api, 'workflows', 'editions')
  await workflow.revise(edition('released'))
  const suiteId = await addSuite(api, {
    id: 'editions',
    workflowId: 'editions',
    gates: ['any'],
    mocks: { before: { result: { stock: 1 } }, ok: { result: YES } },
    cases: [{ id: 'approved' }, { id: 'down', status: 'failed', mocks: { before: { error: 'unavailable' } } }],
  })
  await runSuite(api, suiteId, { variants: [{ name: 'now' }, { name: 'other', model: parrot.model }] })
  await runSuite(api, suiteId)
  await workflow.release({ revision: 1, suiteId })
  await workflow.revise(edition('canary'))
  await runSuite(api, suiteId)
  await workflow.release({ revision: 1, canary: { revision: 2, share: 0.5 } })
  await workflow.revise(edition('draft'))
  await api.answer((await api.execute('editions')).tasks[0], YES)
  for (let key = 0, sides = new Set<number>(); sides.size < 2; key++)
    sides.add((await api.execute('editions', { executionOptions: { releaseKey: `key-${key}` } })).revision)
}

/** One case has ended, and the other is in its model's call. */
async function leaveSuiteRun(api: Api, { actors: { parrot } }: Stage): Promise<void> {
  await api.addWorkflow([ask('reply', parrot, '{{ text }}')], { id: 'parroting' })
  const cases = ['quick', HELD_NOTE].map((text) => ({ id: text, inputs: { text } }))
  await addSuite(api, { id: 'unfinished', workflowId: 'parroting', expect: 'result.reply contains inputs.text', cases })
  const bothAsked = parrot.visited(parrot.visits.length + 2)
  const { runId } = dataOf(await api.post<{ runId: string }>('/suites/unfinished/run', {}))
  await bothAsked
  await pollUntil(
    () => api.list(`/suite-runs/${runId}/cases`),
    (ended) => ended.length > 0,
  )
}

async function leaveDropInCalls(api: Api, stage: Stage): Promise<void> {
  const { writer, slowWriter } = stage.actors
  await api.addWorkflow([ask('reply', writer, '{{ content }}')], { id: 'assistant', result: '{{ previous }}' })
  const { inFlight, ...answered } = dropInCalls(api, stage)
  for (const send of Object.values(answered)) await send()
  const asked = slowWriter.visited(slowWriter.visits.length + 1)
  // The stop hangs up on this call.
  inFlight().catch(() => {})
  await asked
}

export async function leaveFeatures(api: Api, stage: Stage): Promise<void> {
  await api.addGate([says('done')], { id: 'passing' })
  await api.addGate([says('absent')], { id: 'escalating', failureAction: 'escalate' })
  await api.addGate([requirement('content_length', { maxLength: 1000 })], { id: 'any' })
  await api.addGate([requirement('llm_judge', { rubric: 'Is it sound?', model: stage.actors.judge.model })], {
    id: 'judged',
  })
  for (const leave of [leaveQueue, leaveDelivery, leaveMemory, leaveRelease, leaveSuiteRun, leaveDropInCalls])
    await leave(api, stage)
}
