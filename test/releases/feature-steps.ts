// Stops an execution at each place that release 1.1.0 added inside one: closing, checks, guards, edited forks and holds.
import type { Execution } from '#src/executions/schema.js'
import { type Api, dataOf, type Json } from '../support/api.js'
import { pngOf } from '../support/files.js'
import { approve, ask, call, requirement, stepOf, undoneAt, value, YES } from '../support/steps.js'
import type { Actor } from '../support/world.js'
import { pollUntil, untilHeld } from './features.js'
import { HELD_NOTE, type Stage } from './stage.js'

const FAIL = stepOf('fail', 'stop', { message: 'Sold out.' })

/** Gives the execution's id once it has called the actor, which does not answer. */
async function leaveCalling(api: Api, actor: Actor, id: string, steps: Json[], more?: Json): Promise<string> {
  const called = actor.visited(actor.visits.length + 1)
  const executionId = await api.start(await api.addWorkflow(steps, { id, ...more }))
  await called
  return executionId
}

const rest = (api: Api, id: string, steps: Json[]): Promise<Execution> => api.run(steps, {}, { id })

async function leaveClosing(api: Api, { actors: { booking, shop, slowShop, timingOut } }: Stage): Promise<void> {
  const book = (id: string, undoer: Actor, booker = booking): Json =>
    call(id, booker, { undo: { ...undoneAt(undoer), retries: 0 }, retries: 0 })
  const report = (id: string, actor: Actor): Json => call(id, actor, {}, { body: '{{ outcome }}' })

  const trip = [book('pending', shop), book('running', slowShop), book('undone', shop), FAIL]
  await leaveCalling(api, slowShop, 'undoing', trip, { finally: [report('report', shop)] })
  await leaveCalling(api, slowShop, 'in-finally', [book('kept', shop)], {
    finally: [report('first', shop), report('busy', slowShop), value('last', '{{ outcome.status }}')],
  })
  const undo = {
    type: 'http',
    config: { service: 'shop', method: 'DELETE', path: `${shop.path}/{{ result.orderId }}` },
  }
  const draining = await leaveCalling(api, slowShop, 'draining', [
    book('first', shop),
    call('busy', slowShop, { undo }),
  ])
  dataOf(await api.post(`/executions/${draining}/cancel`))
  await rest(api, 'undos-failed', [book('failed', timingOut), book('unknown', shop, timingOut)])

  // The fork owes the undo that its source skipped, and pays it when it fails.
  const { executionId } = await rest(api, 'undo-owed', [book('owed', shop), approve('ok'), FAIL])
  await api.steer(executionId, 'cancel', { undo: false })
  await api.steer(executionId, 'fork')
}

async function leaveChecks(api: Api, { actors: { writer, slowCheck } }: Stage): Promise<void> {
  const checks = [
    requirement('tool', { server: 'tools', tool: 'note', arguments: { text: 'true' } }),
    requirement('http', { service: 'shop', path: slowCheck.path }),
  ]
  await api.addGate(checks, { id: 'consulting' })
  await leaveCalling(api, slowCheck, 'checking', [ask('draft', writer, 'Write.', { gates: ['consulting'] })])
}

/** The model asks for two notes in one round. The tool never answers the second. */
async function leaveGuardedCalls(api: Api, { actors: { toolUser, shop }, notes }: Stage): Promise<void> {
  const guarded = (id: string, guard: Json): Promise<Execution> =>
    rest(api, id, [ask('help', toolUser, 'Take notes.', {}, { tools: [guard] })])
  await api.addGate([requirement('forbidden_terms', { terms: [HELD_NOTE] })], { id: 'wary', failureAction: 'retry' })
  const tool = 'tools/note'

  const approval = { message: 'Note {{ arguments.text }}?', approvers: ['ops'] }
  await guarded('guarded', { tool, arguments: { author: 'ops' }, gates: ['wary'], approval })

  await api.addWorkflow([call('before', shop), approve('ok')], { id: 'lent', result: '{{ text }}' })
  await guarded('lending', { workflowId: 'lent' })

  // An approver changes one call into the note that hangs, so it will need a new approval.
  const { tasks } = await guarded('guarded-in-flight', { tool, approval: true })
  dataOf(
    await api.post(`/tasks/${tasks[0]?.taskId}/complete`, { ...YES, arguments: { text: HELD_NOTE, urgent: true } }),
  )
  await pollUntil(notes, (noted) => noted.includes(HELD_NOTE))
}

/** Has a raised budget, a finished round of tools, a correction and an early signal behind it. */
async function leaveSteered(api: Api, { actors: { toolUser } }: Stage): Promise<void> {
  const tools = [{ tool: 'tools/note', gates: ['wary'] }]
  const steps = [
    ask('help', toolUser, 'Take notes.', { gates: ['escalating'] }, { tools }),
    stepOf('signal', 'early'),
    approve('ok'),
  ]
  const { executionId } = await api.run(steps, {}, { id: 'steered', budget: { maxTokens: 10 } })
  await api.steer(executionId, 'signals/early', { from: 'earlier' })
  const { tasks } = await api.steer(executionId, 'resume', { budget: { maxTokens: 1e6 } })
  await api.answer(tasks[0], { ...YES, result: 'Corrected.' })
}

async function leaveEditedFork(api: Api, { actors: { writer, shop } }: Stage): Promise<void> {
  const steps = [
    call('before', shop),
    value('link', '{{ execution.id }}'),
    ask('draft', writer, 'Write.'),
    approve('ok'),
    value('after', ['{{ steps.link.result }}', '{{ steps.draft.result }}']),
  ]
  const { executionId, tasks } = await rest(api, 'edited', steps)
  await api.answer(tasks[0], YES)
  await api.steer(executionId, 'fork', { results: { draft: 'Written by hand.' } })
  const erased = await api.steer(executionId, 'fork')
  dataOf(await api.send('DELETE', `/executions/${erased.executionId}`))
}

async function leaveFile(api: Api, { actors: { parrot } }: Stage): Promise<void> {
  const steps = [
    value('scan', pngOf(40, 30, 64)),
    ask('read', parrot, HELD_NOTE, {}, { attachments: '{{ previous }}' }),
  ]
  await leaveCalling(api, parrot, 'reading-a-file', steps)
}

async function leaveHeld(api: Api, { actors: { busy, down } }: Stage): Promise<void> {
  // The first execution gets the 429, and the second is held by it.
  await api.addWorkflow([ask('busy', busy, 'Write.')], { id: 'rate-limited' })
  await api.until(await api.start('rate-limited'), 'step.retrying')
  await untilHeld(api, await api.start('rate-limited'), 'rate_limit')

  await api.addWorkflow([ask('busy', down, 'Write.', { retries: 20 })], { id: 'behind-a-breaker' })
  await untilHeld(api, await api.start('behind-a-breaker'), 'breaker')
}

export async function leaveAtNewSteps(api: Api, stage: Stage): Promise<void> {
  for (const leave of [
    leaveEditedFork,
    leaveClosing,
    leaveChecks,
    leaveGuardedCalls,
    leaveSteered,
    leaveFile,
    leaveHeld,
  ])
    await leave(api, stage)
}
