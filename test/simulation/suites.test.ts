// Random workflows as the cases of a suite, through crashes, pauses and cancels. SEEDS=n runs more than the default.
import assert from 'node:assert/strict'
import t from 'tap'
import { decide } from '#src/executions/core/decide.js'
import { runAt } from '#src/executions/core/state.js'
import type { Event, Setup } from '#src/executions/core/stored.js'
import { workflowOfSuite } from '#src/executions/steps/link-case.js'
import type { LinkRequest } from '#src/workflows/linker.js'
import { Dice } from '../support/random.js'
import { Simulation } from './simulate.js'
import { randomProgram } from './workflows.js'

const seeds = [...Array(Number(process.env.SEEDS ?? 100)).keys()]
const STEP_IDS = ['s0', 's1', 's2', 's3', 's4', 's5']
const KEYS = [
  'kit/note',
  ...STEP_IDS.flatMap((id) => ['', '/approval', '/escalation', '/s0', '/s1'].map((end) => id + end)),
]
const SETUP: Setup = {
  workflow: { id: 'suite', revision: 1 },
  pins: {},
  model: 'caller',
  judgeModel: 'caller',
  isGated: true,
  isIsolated: true,
  labels: {},
  stepConfirmation: false,
}

function asSuite(dice: Dice, request: LinkRequest): LinkRequest {
  const cases = [1, 2, 3].map(() => ({
    mocks: Object.fromEntries(KEYS.filter(() => dice.chance(0.85)).map((key) => [key, { results: [1, 2] }])),
  }))
  const variations = [{ resolved: request.resolved, workflow: request.root }]
  return {
    ...request,
    root: { id: 'suite', revision: 1, definition: workflowOfSuite('suite', 1, cases.length) },
    suite: { definition: { id: 'suite', workflowId: request.root.id, cases }, repeat: 1, variations },
  }
}

function simulateSuite(seed: number): Event[] {
  const dice = new Dice(seed)
  const program = randomProgram(dice, (request) => asSuite(dice, request))
  const simulation = new Simulation(dice, decide, program, SETUP)
  try {
    simulation.run('exec-1')
  } catch (error) {
    throw new Error(`With seed ${seed}: ${(error as Error).message}`, { cause: error })
  }
  for (const event of simulation.log) {
    assert.notEqual(event.type, 'task.created', `with seed ${seed}, a person is asked`)
    if (event.type !== 'work.ordered') continue
    const { work, path, at } = event
    assert.notEqual(work.kind, 'signal', `with seed ${seed}, a signal is waited for`)
    assert.ok(work.kind !== 'timer' || work.until <= at, `with seed ${seed}, a wait takes time`)
    assert.ok(
      work.kind !== 'request' || runAt(simulation.state, path).part === 'check',
      `with seed ${seed}, a call is made`,
    )
  }
  return simulation.log
}

t.test('a run ends, and neither calls, asks nor waits', async (t) => {
  const events = seeds.flatMap((seed) => simulateSuite(seed))
  t.ok(events.filter((event) => event.type === 'work.ordered' && event.work.kind === 'mock').length > seeds.length)
})
