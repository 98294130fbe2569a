// Fails each commit of one workflow in turn: as a crash at that moment would, and as a disk that is full just then.
import t from 'tap'
import type { Attempt } from '#src/executions/attempt-schema.js'
import type { Execution } from '#src/executions/schema.js'
import { type Clock, systemClock } from '#src/kernel/clock.js'
import { dataOf, type Json } from '../support/api.js'
import { DISK_FULL } from '../support/rig.js'
import { type Service, startService } from '../support/service.js'
import { agentOf, refund, startShop } from '../support/shop.js'
import {
  approve,
  ask,
  call,
  check,
  child,
  loopOver,
  NO,
  requirement,
  resultsOf,
  says,
  stepOf,
  value,
  YES,
} from '../support/steps.js'
import { sweepCommits } from '../support/sweep.js'
import { gateway, startWorld } from '../support/world.js'

const world = await startWorld(t)
// Another Stepgate is the tool server: a call of `evaluate_gate` leaves a record there, and costs no process to start.
const toolHost = await startService(t)
// With one slot, the second of two calls is queued.
const providers = { ...world.settings.providers, narrow: { ...world.settings.providers.local, maxConcurrency: 1 } }
const settings = { ...world.settings, providers, mcpServers: { host: { url: `${toolHost.url}/mcp` } }, definitions: [] }

/** Every answer follows from the question alone, so the result cannot depend on what was repeated. */
async function stage(service: Service): Promise<{ workflowId: string; calls: () => Promise<string[]> }> {
  const model = world.actor(({ asked, messages }) => (messages.length > 1 ? 'tea' : asked))
  const route = world.actor(({ body }) => ({ json: body }))
  const limited = world.actor({ status: 429, headers: { 'retry-after': '0' } }, 'let in')
  const judge = world.actor('{"score": 1, "reason": "Fine."}')
  const checker = world.actor({ json: true })
  const counters = { tool: await toolHost.addGate([says('x')]), agent: await toolHost.addGate([says('x')]) }
  const inputFor = (gateId: string): Json => ({ gateId, context: { content: 'x' } })
  const agent = world.actor(({ messages }) =>
    messages.length > 1 ? 'done' : { text: '', toolCalls: [['host__evaluate_gate', inputFor(counters.agent)]] },
  )
  const posting = (id: string, tag: string): Json => call(id, route, {}, { body: { tag } })
  const workflowId = await service.addWorkflow([
    ask('write', model, 'write'),
    check('gate', await service.addGate([says('tea')], { id: 'has-tea', failureAction: 'retry' })),
    value('judged', 'judged', {
      gates: [await service.addGate([requirement('llm_judge', { rubric: 'Good?', model: judge.model })])],
    }),
    value('checked', 'checked', {
      gates: [await service.addGate([requirement('http', { service: 'shop', path: checker.path })])],
    }),
    loopOver(
      'tool',
      [0],
      stepOf('tool', '', { server: 'host', tool: 'evaluate_gate', arguments: inputFor(counters.tool) }),
    ),
    ask('agent', agent, 'agent', {}, { tools: ['host/evaluate_gate'] }),
    approve('ok'),
    stepOf('signal', 'go'),
    stepOf('signal', 'again', { name: 'go' }),
    stepOf('fail', 'excused', { message: 'Not today.' }, { onError: 'continue' }),
    stepOf('wait', 'nap', { duration: 1 }),
    loopOver('all', [0, 1], ask('', model, 'all/{{ item }}', {}, { model: `narrow/${model.name}` }), {
      concurrency: 2,
    }),
    ask('limited', limited, 'limited'),
    stepOf('repeat', 'poll', { step: posting('', 'poll/{{ index }}'), until: 'index == 1' }),
    child('sub', await service.addWorkflow([posting('send', 'sub')])),
  ])
  const calls = async (): Promise<string[]> => [
    ...(await toolHost.list(`/gates/${counters.tool}/evaluations`)).map(() => 'tool/0 1'),
    ...(await toolHost.list(`/gates/${counters.agent}/evaluations`)).map(() => 'agent 1 tool'),
    ...model.visits.map(({ messages }) => `${messages[0]?.content} ${(messages.length + 1) / 2}`),
    ...route.visits.map(({ body }) => `${String(body.tag)} 1`),
    ...judge.visits.map(() => 'judged 1'),
    ...checker.visits.map(() => 'checked 1'),
    // The refusal costs nothing, and which attempt gets the answer depends on whether it was recorded.
    ...limited.visits.slice(1).map(() => 'limited'),
  ]
  return { workflowId, calls }
}

/** As a client would, repeating under one key what it never heard back about. */
async function drive(service: Service, workflowId: string): Promise<Execution> {
  let execution = dataOf(
    await service.post<Execution>(`/workflows/${workflowId}/execute?wait=30000`, {}, { 'idempotency-key': 'once' }),
  )
  while (execution.status === 'waiting') {
    const [task] = execution.tasks
    execution = task ? await service.answer(task, YES) : await signal(service, execution)
  }
  return execution
}

/** Sends the first signal every time, so that only its key keeps it from satisfying both steps. */
async function signal(service: Service, { executionId }: Execution): Promise<Execution> {
  const send = (key: string) =>
    service.post<Execution>(`/executions/${executionId}/signals/go?wait=30000`, { key }, { 'idempotency-key': key })
  dataOf(await send('first'))
  return dataOf(await send('second'))
}

async function recordedCalls(service: Service): Promise<string[]> {
  const [row] = await service.list('/executions')
  const attempts = row
    ? await service.list<Attempt>(`/executions/${String(row.executionId)}/attempts?per_page=200`)
    : []
  return attempts.flatMap(({ path, attempt, endTime, toolCalls }) => [
    ...(endTime ? [`${path} ${attempt}`] : []),
    ...toolCalls.map(() => `${path} ${attempt} tool`),
  ])
}

/** A tool's reply holds its own time and ids. */
const outcomeOf = (execution: Execution): Json => ({
  ...resultsOf(execution),
  tool: execution.stepResults.tool?.status,
})

/** Runs fifty times as fast, since an execution is taken up a second after its commit has failed. */
const HASTE = 50
const bornAt = Date.now()
const hasty: Clock = {
  now: () => bornAt + (Date.now() - bornAt) * HASTE,
  at: (time, callback) => systemClock.at(bornAt + Math.ceil((time - bornAt) / HASTE), callback),
}

const whole = await startService(t, settings)
const expected = outcomeOf(await drive(whole, (await stage(whole)).workflowId))

for (const place of ['before commit', 'after commit']) {
  t.test(`a failure ${place}, at every commit`, async (t) => {
    for (let failing = 1, isPastTheEnd = false; !isPastTheEnd; failing++) {
      await t.test(`commit ${failing}`, async (t) => {
        let commitsLeft = Infinity
        const died = gateway()
        function faultPoint(name: string): void {
          if (name === place) commitsLeft--
          if (commitsLeft > 0) return
          died.open()
          throw new Error('The process has died')
        }
        const service = await startService(t, settings, { faultPoint })
        const { workflowId, calls } = await stage(service)
        commitsLeft = failing
        const driving = drive(service, workflowId).catch(() => undefined)
        await Promise.race([driving, died.opened])
        isPastTheEnd = commitsLeft > 0
        if (isPastTheEnd) return void t.ok(failing > 12, 'there were that many commits')

        const recorded = await recordedCalls(service)
        await Promise.all([service.stop(), driving])
        commitsLeft = Infinity
        t.strictSame(outcomeOf(await drive(await service.restart(), workflowId)), expected)
        const made = await calls()
        const repeated = made.filter((each, index, all) => all.indexOf(each) < index)
        t.strictSame(
          [repeated.filter((each) => recorded.includes(each)), repeated.length <= 1, new Set(made).size],
          [[], true, 12],
        )
      })
    }
  })
}

t.test('a full disk at one commit, at every commit: the process lives on, and no call is repeated', async (t) => {
  let commitsLeft = Infinity
  function faultPoint(name: string): void {
    if (name === 'before commit' && --commitsLeft === 0) throw DISK_FULL
  }
  for (let failing = 1, isPastTheEnd = false; !isPastTheEnd; failing++) {
    await t.test(`commit ${failing}`, async (t) => {
      commitsLeft = Infinity
      const service = await startService(t, settings, { faultPoint, clock: hasty })
      const { workflowId, calls } = await stage(service)
      commitsLeft = failing
      const ended = await drive(service, workflowId).catch(() => drive(service, workflowId))
      isPastTheEnd = commitsLeft > 0
      const made = await calls()
      t.strictSame([outcomeOf(ended), made.length, new Set(made).size], [expected, 12, 12])
    })
  }
})

t.test('a fork with a changed result, at every commit', (t) =>
  sweepCommits(t, { settings: world.settings, fewest: 2 }, async (service) => {
    const mine = 'a result that is long enough to have a row of its own'
    const [first, echo] = [world.actor('draft'), world.actor(({ asked }) => asked)]
    const steps = [ask('before', echo, 'x'), ask('a', first, 'Write.'), ask('b', echo, '{{ previous }}')]
    const { executionId } = await service.run(steps)
    const body = { fromStep: 'before', results: { a: mine } }
    const fork = () =>
      service.post<Execution>(`/executions/${executionId}/fork?wait=30000`, body, { 'idempotency-key': 'once' })
    return {
      drive: fork,
      async check() {
        const { a, b } = dataOf(await fork()).stepResults
        const executions = await service.list('/executions')
        t.strictSame([b?.result, Boolean(a?.edited), first.visits.length, executions.length], [mine, true, 1, 2])
      },
    }
  }),
)

const shop = await startShop(t)

t.test('an approved tool call and a lent workflow, at every commit', async (t) => {
  let doubts = 0
  await sweepCommits(t, { settings: { ...settings, mcpServers: shop.mcpServers }, fewest: 5 }, async (service) => {
    const route = world.actor({ json: 'noted' })
    const lent = await service.addWorkflow([call('note', route)])
    const gates = [await service.addGate([requirement('custom', { expression: 'json.amount < 9' })])]
    const tools = [{ tool: 'till/refund', gates, approval: true }, { workflowId: lent }]
    const workflowId = await service.addWorkflow([
      ask('a', agentOf(world, [refund(5), [lent, {}]]), 'Help.', {}, { tools }),
    ])
    /** An approver who is told that the call may have been made looks whether it was. */
    async function attend(): Promise<Execution> {
      const path = `/workflows/${workflowId}/execute?wait=30000`
      let execution = dataOf(await service.post<Execution>(path, {}, { 'idempotency-key': 'once' }))
      for (let [task] = execution.tasks; task; [task] = execution.tasks) {
        if (task.mayHaveBeenMade) doubts++
        execution = await service.answer(task, task.mayHaveBeenMade && shop.refunds.length > 0 ? NO : YES)
      }
      return execution
    }
    shop.refunds = []
    return {
      drive: attend,
      async check() {
        const { status } = await attend()
        const keys = new Set(route.visits.map(({ headers }) => headers['idempotency-key']))
        t.strictSame([status, shop.refunds, keys.size], ['completed', [{ amount: 5 }], 1])
      },
    }
  })
  t.ok(doubts > 0, 'some failure cut the call off')
})
