import { ROOT, scopeAt, type State } from '../core/state.js'
import { type EndedCase, endedCasesOf, type Tested } from './report.js'

export interface CaseFilter {
  passed?: boolean
  variant?: string
  caseId?: string
}

/** Keeps the last list of a run that has ended, so that reading all its pages stays linear. */
const lastLists = new WeakMap<State, { key: string; cases: EndedCase[] }>()

/** The ended cases that fit the filter, by variant and then in the suite's order. */
export function casesMatching(state: State, tested: Tested, { passed, variant, caseId }: CaseFilter): EndedCase[] {
  const key = JSON.stringify([passed, variant, caseId])
  const last = lastLists.get(state)
  if (last?.key === key) return last.cases
  const cases = tested.run.variants
    .flatMap(({ name }, position) => ((variant ?? name) === name ? endedCasesOf(state, tested, position) : []))
    .filter((each) => (passed ?? each.passed) === each.passed && (caseId ?? each.caseId) === each.caseId)
  if (scopeAt(state, ROOT).end) lastLists.set(state, { key, cases })
  return cases
}
