// One try at one case of a suite. No author writes this step: a suite's run is a workflow that loops over it.
// It completes with the reasons for which the case fails, apart from its gates' verdicts.
import Type from 'typebox'
import { Strict } from '../../kernel/shapes.js'
import type { Argument } from '../../prompts/schema.js'
import { linkCase } from './link-case.js'
import { prepareCase } from './case-checks.js'
import { startChild } from '../core/children.js'
import { order, prepareFirst } from '../core/decision.js'
import { fail } from '../core/failing.js'
import { recordVerdicts } from '../core/gating.js'
import { isUnmocked } from '../core/mocking.js'
import { scopeAt } from '../core/state.js'
import type { StepType } from './step-type.js'

export interface CaseTarget {
  /** The flow of what the case runs. A gate's case runs nothing. */
  child?: number
  /** The arguments of the prompt that the suite tests. */
  arguments?: Argument[]
}

const config = () => Strict({ variant: Type.Integer() })

export const suiteCase: StepType<'case', typeof config, CaseTarget> = {
  type: 'case',
  config,
  traits: { isRetried: false, hasEffects: false, isTransparent: false, isFree: true, facts: [] },
  mentions: null,
  link: ({ variant }, site) => linkCase(variant, site),
  prepare: (node, preparation) => prepareCase(node, preparation),
  send: null,
  rules: {
    attempt: prepareFirst,

    /** A case is prepared twice: for its child's inputs, then for what its gates judge or the `amount` reasons why it fails. */
    *prepared({ state }, run, { child, gates }, { value, amount = 0 }) {
      const { path } = run
      if (child !== undefined && !state.scopes[path]) return yield* startChild(state, run, value)
      if (amount > 0 || gates.length === 0 || state.scopes[path]?.end?.failure)
        return yield { type: 'step.completed', path, result: amount > 0 ? value : null }
      yield { type: 'step.prepared', path, prepared: value }
      yield order(run, { kind: 'check' })
    },

    *childSettled({ state }, run) {
      const { failure } = scopeAt(state, run.path).end ?? {}
      if (failure?.overrides !== 'everything') return yield order(run, { kind: 'prepare' })
      // A missing mock fails its case, and a limit of the whole run fails the run.
      yield* fail(state, run, { ...failure, overrides: isUnmocked(failure) ? undefined : 'everything' })
    },

    *judged(_decision, run, _node, { verdicts }) {
      yield* recordVerdicts(run, verdicts)
      yield { type: 'step.completed', path: run.path, result: null }
    },
  },
}
