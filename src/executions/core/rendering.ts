// A step whose result is one rendered template needs no command, if its driver can render that at once.
import { bindingsOf } from './bindings.js'
import { type Changes, type Decision, order } from './decision.js'
import { offer } from './gating.js'
import { countsFor, nodeOf, type Run } from './state.js'

/** Whatever might fail is left to a `prepare`, so that a failure has one way into the log. */
export function* offerRendered({ state, renderNow }: Decision, run: Run, template: unknown): Changes {
  const rendered = renderNow?.(template, bindingsOf(state, run), nodeOf(state, run))
  if (!rendered || countsFor(state, run).bytes + rendered.bytes > state.limits.executionBytes)
    return yield order(run, { kind: 'prepare' })
  if (rendered.bytes > 0) yield { type: 'work.finished', path: run.path, bytes: rendered.bytes }
  yield* offer(state, run, { result: rendered.value })
}
