// Calls that a stop cut off: to a model under a budget, and to a service from a fork.
import type { Execution } from '#src/executions/schema.js'
import { type Api, dataOf, type Json } from '../support/api.js'
import { ask, call, child, loopOver } from '../support/steps.js'
import { countCalls, endingOf, finishAll } from './finish.js'
import type { Instance } from './host.js'
import { type Payment, paymentsAt, type Stage } from './stage.js'

const PAYEES = ['alice', 'bob', 'carol']

async function leaveUnderBudget({ api, restart }: Instance, { actors: { slowPriced } }: Stage): Promise<void> {
  const workflowId = await api.addWorkflow([ask('draft', slowPriced, 'Write.', {}, { maxTokens: 100 })], {
    id: 'budgeted',
    budget: { maxTokens: 1000, maxCost: 10 },
  })
  await api.start(workflowId, { labels: { case: 'in-flight-again' } })
  await slowPriced.visited(1)
  await restart()
  await slowPriced.visited(2)
  await api.start(workflowId, { labels: { case: 'in-flight' } })
  await slowPriced.visited(3)
}

/** Each batch fails part-way, and its fork is left paying Bob again. */
async function leaveForks(api: Api, { actors: { bank } }: Stage): Promise<void> {
  const order = (id: string, batch: string, action: string): Json =>
    call(id, bank, { retries: 0 }, { body: { batch, action } })
  await api.addWorkflow([order('vet', 'children', 'vet {{ payee }}'), order('pay', 'children', 'pay {{ payee }}')], {
    id: 'payout',
  })
  const batches = {
    calls: loopOver('each', PAYEES, order('', 'calls', 'pay {{ item }}'), { concurrency: 1 }),
    children: loopOver('each', PAYEES, child('', 'payout', { payee: '{{ item }}' }), { concurrency: 1 }),
    // Carol is paid after Bob has failed, so the fork holds a copy that it has yet to use.
    tolerant: loopOver('each', [...PAYEES, 'dave'], order('', 'tolerant', 'pay {{ item }}'), {
      concurrency: 1,
      maxFailures: 1,
    }),
  }
  for (const [id, loop] of Object.entries(batches)) {
    const { executionId } = await api.execute(await api.addWorkflow([loop], { id }), { labels: { case: id } })
    const nextCall = bank.visited(bank.visits.length + 1)
    dataOf(await api.post(`/executions/${executionId}/fork`))
    await nextCall
  }
}

export async function populateInterrupted(instance: Instance, stage: Stage): Promise<void> {
  // First, since its restart would interrupt the forks too.
  await leaveUnderBudget(instance, stage)
  await leaveForks(instance.api, stage)
}

/** The key of a call that is new in a new fork comes from that fork's random id, so only its being new is recorded. */
function maskIfUnique(payment: Payment, all: Payment[]): Payment {
  return all.filter(({ key }) => key === payment.key).length === 1 ? { ...payment, key: 'unlike any other' } : payment
}

/** Lets the executions end, then forks the failed ones anew. `paidBefore` is what the release itself sent. */
export async function finishInterrupted(api: Api, stage: Stage, paidBefore: Payment[]): Promise<Json> {
  const endings = await finishAll(api)
  const paidOnResuming = paymentsAt(stage)
  const newForks: Json = {}
  for (const { executionId } of await api.list<Execution>('/executions?status=failed'))
    newForks[executionId] = endingOf(await api.steer(executionId, 'fork'))
  const paid = paymentsAt(stage)
  return {
    endings,
    newForks,
    calls: countCalls(stage),
    paidBefore,
    // The forks go on side by side, so only the order within a batch is certain.
    paidOnResuming: paidOnResuming.toSorted((a, b) => a.batch.localeCompare(b.batch)),
    paidByNewForks: paid.slice(paidOnResuming.length).map((each) => maskIfUnique(each, [...paidBefore, ...paid])),
  }
}
