import type { NodeOf } from '../../workflows/program.js'
import { type Changes, order, prepareFirst, type StepRules } from '../core/decision.js'
import { failLoop } from '../core/failing.js'
import { offer } from '../core/gating.js'
import { resultOf, type Run, type State } from '../core/state.js'

function* fill(state: State, run: Run, concurrency: number): Changes {
  const { path, loop } = run
  if (!loop) return
  while (loop.active < concurrency && loop.opened < loop.count)
    yield { type: 'step.opened', path: `${path}/${loop.opened}` }
  if (loop.active > 0) return
  const list = Array.from({ length: loop.count }, (_item, index) => resultOf(state.runs[`${path}/${index}`]))
  yield* offer(state, run, { result: { list } })
}

export const forEach: StepRules<NodeOf<'for_each'>> = {
  attempt: prepareFirst,

  *prepared({ state }, run, { concurrency }, { value, amount = 0 }) {
    yield { type: 'step.prepared', path: run.path, prepared: value, count: amount }
    yield order(run, { kind: 'children' })
    yield* fill(state, run, concurrency)
  },

  *childSettled({ state }, run, { concurrency, maxFailures }) {
    const culprit = run.loop?.unexcused[maxFailures] ?? run.loop?.fatal
    if (culprit) yield* failLoop(state, run, 'Item', culprit)
    else yield* fill(state, run, concurrency)
  },
}
