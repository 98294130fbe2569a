import { plural } from '../../kernel/wording.js'
import type { NodeOf } from '../../workflows/program.js'
import { type Changes, order, type StepRules } from '../core/decision.js'
import { fail, failLoop } from '../core/failing.js'
import { offer } from '../core/gating.js'
import { resultOf, type Run } from '../core/state.js'

const roundsOf = (run: Run): number => run.loop?.opened ?? 0

function* nextRound(run: Run): Changes {
  yield order(run, { kind: 'children' })
  yield { type: 'step.opened', path: `${run.path}/${roundsOf(run)}` }
}

export const repeat: StepRules<NodeOf<'repeat'>> = {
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
    if (holds) return yield* offer(state, run, { result: resultOf(state.runs[`${run.path}/${rounds - 1}`]) })
    if (rounds >= maxIterations) {
      return yield* fail(state, run, {
        kind: 'limit_exceeded',
        message: `\`until\` did not hold in ${plural(rounds, 'round')}, which is \`maxIterations\`.`,
      })
    }
    const isCopied = `${run.path}/${rounds}` in state.copies
    if (delay > 0 && !isCopied) yield order(run, { kind: 'timer', until: now + delay, next: 'continue' })
    else yield* nextRound(run)
  },

  timeUp: (_decision, run) => nextRound(run),
}
