import Type from 'typebox'
import { Strict } from '../../kernel/shapes.js'
import { offer } from '../core/gating.js'
import { offerRendered } from '../core/rendering.js'
import type { StepType } from './step-type.js'

const config = () => Strict({ value: Type.Unknown({ description: 'A value template.' }) })

export const transform: StepType<'transform', typeof config> = {
  type: 'transform',
  config,
  traits: { isRetried: false, hasEffects: false, isTransparent: false, isFree: true, facts: [] },
  mentions: null,
  link: (own, site) => site.withTemplates(own),
  prepare: async ({ value }, { render, store }) => ({ value: store(await render(value)) }),
  send: null,
  rules: {
    attempt: (decision, run, { value }) => offerRendered(decision, run, value),

    *prepared({ state }, run, _node, { value }) {
      yield* offer(state, run, { result: value })
    },
  },
}
