import Type from 'typebox'
import { Duration, Strict } from '../../kernel/shapes.js'
import { plural } from '../../kernel/wording.js'
import { copyAt } from '../core/by-value.js'
import { type Changes, order } from '../core/decision.js'
import { fail, failLoop } from '../core/failing.js'
import { offer } from '../core/gating.js'
import { openPart, partAt, partPath } from '../core/parts.js'
import { resultOf, type Run } from '../core/state.js'
import { LoopStep } from './settings.js'
import type { ConfigOf, StepType } from './step-type.js'

const config = () =>
  Strict({
    step: LoopStep,
    until: Type.String({ description: 'A condition that also sees `result`.' }),
    maxIterations: Type.Optional(Type.Integer({ minimum: 1, description: '10 by default.' })),
    delay: Type.Optional(Duration('Between rounds.')),
  })

type Own = Required<Omit<ConfigOf<typeof config>, 'step'>> & { body: number }

const roundsOf = (run: Run): number => run.loop?.opened ?? 0

function* nextRound(run: Run): Changes {
  yield order(run, { kind: 'children' })
  yield openPart(run, 'item', roundsOf(run))
}

export const repeat: StepType<'repeat', typeof config, Own> = {
  type: 'repeat',
  config,
  traits: { isRetried: false, hasEffects: false, isTransparent: false, isFree: true, facts: [] },
  mentions: null,
  link({ until, step, maxIterations = 10, delay = 0 }, { reads, configPath, linkBody }) {
    reads.shadow(['result', 'index', 'last'])
    reads.note(until, `${configPath}/until`, 'condition')
    return { until, maxIterations, delay, body: linkBody(step, ['last']) }
  },
  prepare: null,
  send: null,
  rules: {
    *attempt(_decision, run, { maxIterations }) {
      yield { type: 'step.prepared', path: run.path, prepared: null, count: maxIterations }
      yield* nextRound(run)
    },

    *childSettled({ state }, run) {
      const culprit = run.loop?.unexcused[0]
      if (culprit) yield* failLoop(state, run, 'Round', culprit)
      else yield order(run, { kind: 'test', condition: 'until' })
    },

    *tested({ state, now }, run, { maxIterations, delay }, holds) {
      const rounds = roundsOf(run)
      if (holds) return yield* offer(state, run, { result: resultOf(partAt(state, run, 'item', rounds - 1)) })
      if (rounds >= maxIterations) {
        return yield* fail(state, run, {
          kind: 'limit_exceeded',
          message: `\`until\` did not hold in ${plural(rounds, 'round')}, which is \`maxIterations\`.`,
        })
      }
      const isCopied = copyAt(state, partPath(run.path, 'item', rounds)) !== undefined
      if (delay > 0 && !isCopied) yield order(run, { kind: 'timer', until: now + delay, next: 'continue' })
      else yield* nextRound(run)
    },

    timeUp: (_decision, run) => nextRound(run),
  },
}
