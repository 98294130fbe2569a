// Fills a database for a release's record: every kind of definition, and an execution stopped at every kind of place.
import { ANALYSIS_ENVELOPE } from '#src/envelopes/examples.js'
import type { Execution } from '#src/executions/schema.js'
import { CONTENT_QUALITY_GATE, SAMPLE_CONTEXT } from '#src/gates/examples.js'
import { CONTENT_ANALYSIS_SCHEMA } from '#src/templates/examples.js'
import { type Api, dataOf, type Json } from '../support/api.js'
import { approve, ask, call, check, child, loopOver, requirement, says, stepOf, value, YES } from '../support/steps.js'
import type { Instance } from './host.js'
import { HELD_NOTE, type Stage } from './stage.js'

const HOUR_MS = 3_600_000

const note = (id: string, text: string): Json =>
  stepOf('tool', id, { server: 'tools', tool: 'note', arguments: { text } })
const byCaller = (id: string, more?: Json): Json => stepOf('prompt', id, { model: 'caller', prompt: 'Write.' }, more)

async function define(api: Api, { actors }: Stage): Promise<void> {
  const verdict = { id: 'verdict', fields: [{ name: 'verdict', type: 'string', required: true }] }
  for (const schema of [CONTENT_ANALYSIS_SCHEMA, verdict]) dataOf(await api.post('/templates/schemas', { schema }))
  const brief = {
    metadata: { id: 'brief' },
    sections: { system: { content: 'Be brief.' }, user: { content: '{{ prompt }}' } },
  }
  for (const envelope of [ANALYSIS_ENVELOPE, brief]) dataOf(await api.post('/envelopes', { envelope }))

  dataOf(await api.post('/gates', { definition: CONTENT_QUALITY_GATE }))
  await api.evaluate(CONTENT_QUALITY_GATE.id, SAMPLE_CONTEXT.content)
  await api.addGate([says('done')], { id: 'repairing', failureAction: 'retry' })
  await api.addGate([says('absent')], { id: 'escalating', failureAction: 'escalate' })
  await api.addGate([says('absent')], { id: 'stopping' })
  await api.addGate([requirement('llm_judge', { rubric: 'Is it sound?', model: actors.slowJudge.model })], {
    id: 'judging',
  })
  const others = [
    requirement('section_validation', { sections: ['Summary'] }),
    requirement('custom', { expression: "content contains 'work'" }),
    requirement('pattern', { mustMatch: ['^The'] }),
    requirement('forbidden_terms', { terms: ['best ever'] }),
    requirement('json_schema', { schemaId: 'verdict' }),
    requirement('sensitive_data', {}),
  ]
  await api.addGate(others, { id: 'warning', failureAction: 'warn' })

  await api.addPrompt({
    id: 'report',
    template: 'Report on {{ topic }}.',
    arguments: [{ name: 'topic', default: 'Zürich 🌧' }],
  })
  await api.addPrompt({
    id: 'chain',
    template: 'Unused.',
    chainSteps: ['One', 'Two'].map((stepName) => ({ promptId: 'report', stepName })),
  })
  await api.addWorkflow([value('inner', '{{ inputs }}')], { id: 'echo' })
  await api.addWorkflow([call('stock', actors.shop), approve('inner')], { id: 'asking' })
  dataOf(await api.post('/keys', { name: 'app', role: 'runner', workflows: ['echo'] }))
}

/** Each case is a workflow of its own, between a step that must not run again and one that reads both. */
function casesOn(api: Api, { actors }: Stage) {
  const add = (id: string, steps: Json[], more?: Json): Promise<string> =>
    api.addWorkflow(
      [call('before', actors.shop), ...steps, value('after', ['{{ steps.before.result }}', '{{ previous }}'])],
      { id, ...more },
    )
  return {
    rest: async (id: string, steps: Json[], more?: Json, executionOptions?: Json): Promise<Execution> =>
      api.execute(await add(id, steps, more), { labels: { case: id }, executionOptions }),
    /** Gives the execution's id once `busy` has had the event. */
    leave: async (id: string, steps: Json[], event = 'step.started'): Promise<string> => {
      const executionId = await api.start(await add(id, steps), { labels: { case: id } })
      await api.until(executionId, event, 'busy')
      return executionId
    },
  }
}

async function leaveAtRest(api: Api, stage: Stage): Promise<void> {
  const { writer, structured, shop } = stage.actors
  const { rest } = casesOn(api, stage)
  await rest('completed', [
    stepOf(
      'prompt',
      'draft',
      { promptId: 'report', model: writer.model, envelopeId: 'brief' },
      { gates: ['repairing'] },
    ),
    check('checked', 'warning'),
    ask('assess', structured, 'Assess it.', {}, { responseSchema: 'verdict', history: true }),
    note('noted', 'once'),
    loopOver('each', [1, 2], child('', 'echo', { item: '{{ item }}' })),
    value('skipped', 1, { when: 'false' }),
    value('excused', '{{ missing }}', { onError: 'continue' }),
    stepOf('wait', 'instant', { duration: 0 }),
  ])
  const failed = await rest('failed', [ask('draft', writer, 'Write.'), check('checked', 'stopping')])
  await api.steer(failed.executionId, 'fork', { fromStep: 'draft' })
  const cancelled = await rest('cancelled', [approve('ok')])
  await api.steer(cancelled.executionId, 'cancel')
  await api.steer(cancelled.executionId, 'fork')
  await api.steer((await rest('paused', [approve('ok')])).executionId, 'pause')
  await rest('out-of-budget', [ask('draft', writer, 'Write.')], { budget: { maxTokens: 10 } })
  await rest('approval', [approve('ok', {}, { message: 'Ship it?', expiresIn: 48 * HOUR_MS })])
  await rest('approval-expiring', [approve('ok', {}, { expiresIn: HOUR_MS, onExpire: 'continue' })])
  await api.answer((await rest('confirmation', [], {}, { stepConfirmation: true })).tasks[0], YES)
  const failing = await rest('fail', [stepOf('fail', 'stop', { message: 'No.' })], {}, { stepConfirmation: true })
  await api.answer(failing.tasks[0], YES)
  await rest('escalation', [ask('draft', writer, 'Write.'), check('checked', 'escalating')])
  await api.answer((await rest('repair', [byCaller('draft', { gates: ['repairing'] })])).tasks[0], {
    result: 'Not yet.',
  })
  await api.answer((await rest('repair-by-gate-step', [byCaller('draft'), check('checked', 'repairing')])).tasks[0], {
    result: 'Not yet.',
  })
  const signalled = await rest('signal', [stepOf('signal', 'go'), stepOf('signal', 'early')])
  await api.steer(signalled.executionId, 'signals/early', { from: 'earlier' })
  await rest('child', [child('asking', 'asking')])
  await api.answer(
    (await rest('loop', [loopOver('each', ['a', 'b', 'c'], approve(''), { concurrency: 2 })])).tasks[0],
    YES,
  )
  const labels = { case: 'chain' }
  dataOf(await api.post('/prompts/chain/execute?wait=30000', { labels }, { 'idempotency-key': 'chain' }))

  // The executions above keep what they began with.
  const definition = { id: 'asking', steps: [call('other', shop)] }
  dataOf(await api.send('PUT', '/workflows/asking', { definition }))
  dataOf(await api.send('DELETE', '/prompts/report'))
}

async function leaveAtWork(api: Api, stage: Stage): Promise<void> {
  const { writer, slowWriter, slowJudge, busy, toolUser, shop, slowShop, hook } = stage.actors
  const { leave } = casesOn(api, stage)
  await leave('wait', [stepOf('wait', 'busy', { duration: HOUR_MS })])
  await leave('retry', [ask('busy', busy, 'Write.')], 'step.retrying')
  const polling = { step: call('', shop), until: 'index >= 1', delay: HOUR_MS }
  await leave('repeat', [stepOf('repeat', 'busy', polling)], 'step.completed')
  await leave('prompt', [ask('busy', slowWriter, 'Write.')])
  await leave('judge', [ask('draft', writer, 'Write.'), check('busy', 'judging')])
  await leave('http', [call('busy', slowShop)])
  await leave('tool', [note('busy', HELD_NOTE)])
  await leave('tool-round', [ask('busy', toolUser, 'Take notes.', {}, { tools: ['tools/note'] })])
  await Promise.all([slowWriter, slowJudge, slowShop, toolUser, hook].map((actor) => actor.visited()))
  // Last, since nothing can hold it: it is slow enough to move to a thread, and the service stops while that starts.
  await leave('transform', [value('busy', '{% for i in (1..100000) %}{% assign n = i %}{% endfor %}{{ n }}')])
}

export async function populate({ api }: Instance, stage: Stage): Promise<void> {
  await define(api, stage)
  await leaveAtRest(api, stage)
  await leaveAtWork(api, stage)
}
