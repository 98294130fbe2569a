import fc from 'fast-check'
import t from 'tap'
import { describePlan, orderSteps } from '#src/workflows/plan.js'
import type { Step } from '#src/workflows/step-schemas.js'
import { dataOf, type Json, refusalOf } from '../support/api.js'
import { startService } from '../support/service.js'
import { approve, check, loopOver, says, stepOf, value } from '../support/steps.js'

const SEEDED = { seed: 20_301, numRuns: 300 }
const api = await startService(t, {
  services: { shop: { baseUrl: 'http://127.0.0.1:1' } },
  limits: { workflowSteps: 10 },
})
const [repairing, escalating] = [
  await api.addGate([says('x')], { failureAction: 'retry' }),
  await api.addGate([says('x')], { failureAction: 'escalate' }),
]

interface Timed {
  id: string
  dependencies: string[]
  config: { timeout: number }
}

/** Steps that depend only on lower numbers, written in any order. */
const graphs = fc
  .array(fc.tuple(fc.uniqueArray(fc.nat(30), { maxLength: 4 }), fc.integer({ min: 1, max: 99 }), fc.nat()), {
    minLength: 1,
    maxLength: 25,
  })
  .map((rows) =>
    rows
      .map(([needs, timeout, rank], index) => ({
        rank,
        step: {
          id: `s${index}`,
          type: 'prompt',
          dependencies: needs.filter((each) => each < index).map((each) => `s${each}`),
          config: { timeout },
        },
      }))
      .sort((a, b) => a.rank - b.rank)
      .map(({ step }): Timed => step),
  )

function planOf(steps: Timed[]): ReturnType<typeof describePlan> {
  const ordered = orderSteps(steps as Step[])
  if ('problems' in ordered) throw new Error(ordered.problems[0]?.message)
  return describePlan(ordered.planned, undefined)
}

t.test('the order always takes the earliest-written step that is ready', async (t) => {
  t.doesNotThrow(() =>
    fc.assert(
      fc.property(graphs, (steps) =>
        planOf(steps).topologicalOrder.every((id, index, order) => {
          const done = order.slice(0, index)
          return (
            order.length === steps.length &&
            id ===
              steps.find((step) => !done.includes(step.id) && step.dependencies.every((need) => done.includes(need)))
                ?.id
          )
        }),
      ),
      SEEDED,
    ),
  )
})

t.test('the estimate is the longest path, and the groups are the depths with several steps', async (t) => {
  const property = fc.property(graphs, (steps) => {
    const longest = (id: string, weigh: (step: Timed) => number): number => {
      const step = steps.find((candidate) => candidate.id === id) as Timed
      return weigh(step) + Math.max(0, ...step.dependencies.map((need) => longest(need, weigh)))
    }
    const { topologicalOrder, parallelGroups, estimatedDuration } = planOf(steps)
    const levels = steps.map((_step, depth) => topologicalOrder.filter((id) => longest(id, () => 1) === depth + 1))
    const isGrouped = JSON.stringify(parallelGroups) === JSON.stringify(levels.filter((level) => level.length > 1))
    return (
      isGrouped && estimatedDuration === Math.max(...steps.map(({ id }) => longest(id, (step) => step.config.timeout)))
    )
  })
  t.doesNotThrow(() => fc.assert(property, SEEDED))
})

t.test('a cycle that is spelled out is really one', async (t) => {
  const property = fc.property(graphs, fc.nat(), (steps, choice) => {
    const late = steps[choice % steps.length] as Timed
    const early = steps.find(({ id }) => id === late.dependencies[0]) ?? late
    early.dependencies.push(late.id)
    const ordered = orderSteps(steps as Step[])
    const cycle =
      /cycle: (.*)\./.exec('problems' in ordered ? (ordered.problems[0]?.message ?? '') : '')?.[1]?.split(' -> ') ?? []
    return (
      cycle.length > 1 &&
      cycle[0] === cycle.at(-1) &&
      cycle.slice(1).every((id, index) => steps.find((step) => step.id === cycle[index])?.dependencies.includes(id))
    )
  })
  t.doesNotThrow(() => fc.assert(property, SEEDED))
})

const write = (id: string, more?: Json): Json => stepOf('prompt', id, { prompt: 'Write.' }, more)
const post = stepOf('http', 'post', { service: 'shop' })

const REFUSED: [what: string, steps: Json[], finding: RegExp][] = [
  [
    'a cycle through a step with no dependencies',
    [value('a', 1, { needs: ['b'] }), value('b', 1)],
    /a -> b -> a.*"b" has no `dependencies`/,
  ],
  [
    'an unknown dependency',
    [value('draft', 1), value('b', 1, { needs: ['darft'] })],
    /steps\/1\/dependencies\/0 .*Did you mean "draft"/,
  ],
  ['an id used twice', [value('a', 1), value('a', 2)], /steps\/1\/id .*"a"/],
  ['too many steps', Array.from({ length: 11 }, (_, index) => value(`s${index}`, 1)), /11 steps.*limits.workflowSteps/],
  [
    'a broken template deep in a value',
    [value('a', { list: ['fine', '{% if %}'] })],
    /config\/value\/list\/1 Not a valid template/,
  ],
  [
    'reading a step alongside',
    [value('a', 1), value('b', '{{ steps.a.result }}', { needs: [] })],
    /Add "a" to its `dependencies`/,
  ],
  [
    'reading the output of a step alongside',
    [value('a', 1, { output: 'x' }), value('b', 1, { needs: [], when: 'x' })],
    /steps\/1\/when .*Add "a"/,
  ],
  ['reading what no step has', [value('a', 1), value('b', '{{ steps.a.reslut }}')], /Did you mean steps.a.result/],
  ['an output that hides a built-in', [value('a', 1, { output: 'previous' })], /built-in variable/],
  [
    'a prompt step with nothing to say',
    [stepOf('prompt', 'a')],
    /needs `prompt`, `promptId`, `envelopeId` or `messages`/,
  ],
  [
    'a misspelt keyword in a schema',
    [stepOf('prompt', 'a', { prompt: 'x', responseSchema: { requierd: [] } })],
    /responseSchema\/requierd .*"required"/,
  ],
  ["an id on a loop's step", [loopOver('loop', [], value('inner', 1))], /config\/step\/id Unknown key/],
  [
    'a join left unsaid',
    [approve('ok', { when: 'true' }), value('pay', 1, { needs: ['ok'] })],
    /`join: settled`.*`join: any`/,
  ],
  [
    'two gate steps that repair one step',
    [write('w'), check('g1', repairing), check('g2', repairing)],
    /both repair "w".*gates: \[/,
  ],
  [
    'gate steps that wait for each other',
    [write('w'), check('g1', escalating), check('g2', escalating, { needs: ['w'] })],
    /wait for each other/,
  ],
  ['a repair across a call', [write('w'), post, check('g', repairing, {}, { repair: ['w'] })], /run "post" again/],
  [
    'a repair across a call in a loop',
    [write('w'), loopOver('all', [], { ...post, id: undefined }), check('g', repairing, {}, { repair: ['w'] })],
    /run "all" again/,
  ],
  [
    'a repair of what is no prompt',
    [value('v', 1), check('g', repairing, {}, { repair: ['v'] })],
    /repair\/0 Only a prompt step/,
  ],
]

t.test('a workflow that cannot work is refused with the place and the cause, and is not stored', async (t) => {
  const before = (await api.get('/workflows')).pagination?.total
  for (const [what, steps, finding] of REFUSED) t.match(refusalOf(await api.tryWorkflow(steps)), finding, what)
  t.equal((await api.get('/workflows')).pagination?.total, before)
})

t.test('a repair that is found to be unsafe only once its gate is known is refused when executed', async (t) => {
  const workflowId = await api.addWorkflow([write('w'), post, check('g', 'not-yet', {}, { repair: ['w'] })])
  dataOf(await api.tryGate([says('x')], { id: 'not-yet', failureAction: 'retry' }))
  t.match(refusalOf(await api.post(`/workflows/${workflowId}/execute`)), /^400 .*run "post" again/)
})
