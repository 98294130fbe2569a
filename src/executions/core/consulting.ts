// What a gate cannot check by itself is put to judges and to the user's own code, side by side, as parts of the step.
import { type Changes, type Decision, order } from './decision.js'
import { fail } from './failing.js'
import type { Questioned } from './inputs.js'
import { haveAllCompleted, openPart, openParts, partAt } from './parts.js'
import { cachedVerdictsOf } from './recalling.js'
import { nodeOf, type Run } from './state.js'

export function* consult(run: Run, { draft, questions, requests }: Questioned): Changes {
  const checks = requests?.flatMap((request, index) => (request ? index : []))
  const verdicts = cachedVerdictsOf(run, questions)
  if (verdicts && !checks?.length) return yield order(run, { kind: 'conclude', draft, checks, verdicts })
  yield order(run, { kind: 'judges', draft, checks, verdicts })
  if (!verdicts) yield* openParts(run, 'judge', questions)
  for (const index of checks ?? []) yield openPart(run, 'check', index, requests?.[index])
}

/** A judge or a check without a verdict fails the step, whatever the gate's `failureAction` says. */
export function* consultantSettled({ state }: Decision, run: Run, { failure, part }: Run): Changes {
  if (run.work?.kind !== 'judges') return
  if (failure) return yield* fail(state, run, { ...failure, message: `The gate's ${part} failed. ${failure.message}` })
  const { draft, checks, verdicts } = run.work
  const areChecked = checks?.every((index) => partAt(state, run, 'check', index)?.status === 'completed') ?? true
  if (areChecked && (verdicts || haveAllCompleted(state, run, 'judge', nodeOf(state, run).judges.length)))
    yield order(run, { kind: 'conclude', draft, checks, verdicts })
}
