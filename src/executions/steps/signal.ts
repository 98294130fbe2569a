import Type from 'typebox'
import { toText } from '../../kernel/json.js'
import { Strict } from '../../kernel/shapes.js'
import { order, prepareFirst } from '../core/decision.js'
import { fail } from '../core/failing.js'
import { takeSignal } from '../core/signals.js'
import { ExpiresIn, mustBe } from './settings.js'
import type { StepType } from './step-type.js'

const config = () =>
  Strict({
    name: Type.Optional(Type.String({ minLength: 1, description: "A template; the step's id by default." })),
    expiresIn: ExpiresIn,
  })

export const signal: StepType<'signal', typeof config> = {
  type: 'signal',
  config,
  traits: { isRetried: false, hasEffects: false, isTransparent: false, isFree: false, isAttended: true, facts: [] },
  mentions: null,
  link: (own, site) => site.withTemplates(own),
  async prepare(node, { render, stepId }) {
    const name = toText(await render(node.name ?? stepId))
    if (!name || name.length > 256) throw mustBe('1 to 256 characters', 'name', name)
    return { value: null, name }
  },
  send: null,
  rules: {
    attempt: prepareFirst,

    *prepared({ state, now }, run, { expiresIn }, { name = '' }) {
      const cameEarly = yield* takeSignal(state, run, name)
      if (!cameEarly)
        yield order(run, { kind: 'signal', name, until: expiresIn === undefined ? undefined : now + expiresIn })
    },

    *timeUp({ state }, run, { expiresIn }) {
      yield* fail(state, run, { kind: 'expired', message: `No signal came within ${expiresIn} ms.` })
    },
  },
}
