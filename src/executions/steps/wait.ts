import Type from 'typebox'
import { LONGEST_DURATION_MS, Strict } from '../../kernel/shapes.js'
import { order, prepareFirst } from '../core/decision.js'
import { offer } from '../core/gating.js'
import { mustBe, OrTemplate } from './settings.js'
import type { StepType } from './step-type.js'

const config = () =>
  Strict({
    duration: OrTemplate(Type.Number({ minimum: 0, maximum: LONGEST_DURATION_MS }), 'a number of milliseconds'),
  })

export const wait: StepType<'wait', typeof config> = {
  type: 'wait',
  config,
  traits: { isRetried: false, hasEffects: false, isTransparent: true, isFree: false, facts: [] },
  mentions: null,
  link: (own, site) => site.withTemplates(own),
  async prepare({ duration }, { render }) {
    const amount = await render(duration)
    if (typeof amount !== 'number' || amount < 0 || amount > LONGEST_DURATION_MS)
      throw mustBe('a number of milliseconds, from 0 to a hundred years', 'duration', amount)
    return { value: null, amount }
  },
  send: null,
  rules: {
    attempt: prepareFirst,

    *prepared({ now }, run, _node, { amount = 0 }) {
      yield order(run, { kind: 'timer', until: now + Math.ceil(amount), next: 'continue' })
    },

    *timeUp({ state }, run) {
      yield* offer(state, run, { result: null })
    },
  },
}
