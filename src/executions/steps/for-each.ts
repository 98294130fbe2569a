import Type from 'typebox'
import { Fault } from '../../kernel/faults.js'
import { nameLimit } from '../../kernel/limits.js'
import { Strict, VariableName } from '../../kernel/shapes.js'
import { loopItemsJob } from '../../text/loop-items-job.js'
import { type Changes, order, prepareFirst } from '../core/decision.js'
import { failLoop } from '../core/failing.js'
import { offer } from '../core/gating.js'
import { takesMocksInTurn } from '../core/mocking.js'
import { openPart, resultsOfParts } from '../core/parts.js'
import type { Run, State } from '../core/state.js'
import { LoopStep, mustBe, OrTemplate } from './settings.js'
import type { ConfigOf, StepType } from './step-type.js'

const config = () =>
  Strict({
    items: OrTemplate(Type.Array(Type.Unknown()), 'a list'),
    step: LoopStep,
    as: Type.Optional(VariableName),
    concurrency: Type.Optional(Type.Integer({ minimum: 1, description: '8 by default.' })),
    maxFailures: Type.Optional(Type.Integer({ minimum: 0, description: '0 by default.' })),
  })

type Own = Required<Omit<ConfigOf<typeof config>, 'step'>> & { body: number }

function* fill(state: State, run: Run, most: number): Changes {
  const { loop } = run
  if (!loop) return
  const concurrency = takesMocksInTurn(state, run) ? 1 : most
  while (loop.active < concurrency && loop.opened < loop.count) yield openPart(run, 'item', loop.opened)
  if (loop.active === 0) yield* offer(state, run, { result: { list: resultsOfParts(state, run, 'item', loop.count) } })
}

export const forEach: StepType<'for_each', typeof config, Own> = {
  type: 'for_each',
  config,
  traits: { isRetried: false, hasEffects: false, isTransparent: false, isFree: true, facts: ['errors'] },
  mentions: null,
  link({ items, step, as = 'item', concurrency = 8, maxFailures = 0 }, { linker, reads, configPath, linkBody }) {
    const [use] = reads.note(items, `${configPath}/items`)
    if (use && !use.isLocal && typeof items === 'string' && !items.includes('|'))
      reads.noteInput({ ...use, isLooped: true })
    linker.refuseBuiltInName(as, `${configPath}/as`)
    if (as === 'index') linker.refuse(`${configPath}/as`, '"index" is the number of the item. Choose another name.')
    return { items, as, concurrency, maxFailures, body: linkBody(step, [as]) }
  },
  async prepare(node, { run, variables, store, limits, command, identify }) {
    const tooMany = (count: number): Fault =>
      new Fault('limit_exceeded', `There are ${count} items, more than ${nameLimit(limits, 'loopItems')}.`)
    const rendered = await run(loopItemsJob, { template: node.items, variables })
    if ('count' in rendered) throw tooMany(rendered.count)
    const items = rendered.value
    if (items === null) return { value: null, amount: 0 }
    if (!Array.isArray(items)) throw mustBe('a list', 'items', items)
    if (items.length > limits.loopItems) throw tooMany(items.length)
    return { value: store(items), amount: items.length, identities: command.isInFork ? identify(items) : undefined }
  },
  send: null,
  rules: {
    attempt: prepareFirst,

    *prepared({ state }, run, { concurrency }, { value, amount = 0, identities: own }) {
      // Items that differ from those of a fork's source only in its `execution.id` are the same items.
      const identities = run.standsFor?.identities?.length === amount ? run.standsFor.identities : own
      yield { type: 'step.prepared', path: run.path, prepared: value, count: amount, identities }
      yield order(run, { kind: 'children' })
      yield* fill(state, run, concurrency)
    },

    *childSettled({ state }, run, { concurrency, maxFailures }) {
      const culprit = run.loop?.unexcused[maxFailures] ?? run.loop?.fatal
      if (culprit) yield* failLoop(state, run, 'Item', culprit)
      else yield* fill(state, run, concurrency)
    },
  },
}
