// What a suite's run has found, read from its state.
import { isoTime } from '../../kernel/clock.js'
import { plural, quote } from '../../kernel/wording.js'
import { NO_USAGE } from '../../models/usage.js'
import { caseIdOf } from '../../suites/cases.js'
import type { SuiteDefinition } from '../../suites/schema.js'
import { signTest, wilsonInterval } from '../../suites/statistics.js'
import { describeVerdict } from '../core/gating.js'
import { partAt } from '../core/parts.js'
import { ROOT, type Run, scopeAt, type State, statusOf, stepAt } from '../core/state.js'
import type { Ref, SuiteRun, Variant } from '../core/stored.js'
import { describeFailure } from '../reading/places.js'
import { describeRevisions } from '../reading/revisions.js'
import type { CaseReport, Comparison, RunReport, VariantReport } from './schema.js'

/** Below this, a variant is taken to be worse than the first. */
const SIGNIFICANCE = 0.05

/** A case of one variant, all of whose tries have ended. */
export interface EndedCase {
  caseId: string
  variant: string
  passed: boolean
  isFirstTry: boolean
  /** In a gate's suite: the verdict that it gave wrongly. */
  wrongVerdict?: boolean
  /** The first try that failed, or else the first. */
  shown: Run
}

export interface Tested {
  run: SuiteRun
  suite: SuiteDefinition
}

export function testedBy({ setup, program }: State): Tested | undefined {
  return setup.suite && program.suite && { run: setup.suite, suite: program.suite.definition }
}

function hasPassed({ status, result, verdicts }: Run, passes = true): boolean {
  return status === 'completed' && result === null && verdicts.every(({ passed }) => passed === passes)
}

export function endedCasesOf(state: State, { run, suite }: Tested, position: number): EndedCase[] {
  const loop = stepAt(state, scopeAt(state, ROOT), position)
  const variant = run.variants[position]?.name ?? ''
  return suite.cases.flatMap((given, index): EndedCase | [] => {
    const tries = Array.from(
      { length: run.repeat },
      (_, round) => loop && partAt(state, loop, 'item', index * run.repeat + round),
    )
    const ended = tries.filter((each): each is Run => each?.status === 'completed' || each?.status === 'failed')
    const failed = ended.find((each) => !hasPassed(each, given.passes))
    const shown = failed ?? ended[0]
    if (!shown || ended.length < run.repeat) return []
    const isFirstTry = !failed && !ended.some(({ path }) => state.scopes[path]?.wasRepaired)
    const wrongVerdict = suite.gateId === undefined ? undefined : failed?.verdicts[0]?.passed
    return { caseId: caseIdOf(given, index), variant, passed: !failed, isFirstTry, wrongVerdict, shown }
  })
}

function describeVariant(
  variant: Variant,
  ended: EndedCase[],
  loop: Run | undefined,
  suite: SuiteDefinition,
): VariantReport {
  const count = (test: (each: EndedCase) => boolean): number => ended.filter(test).length
  const passedCases = count(({ passed }) => passed)
  const countWrong = (verdict: boolean): number | undefined =>
    suite.gateId === undefined ? undefined : count(({ wrongVerdict }) => wrongVerdict === verdict)
  return {
    name: variant.name,
    model: variant.model,
    cases: suite.cases.length,
    endedCases: ended.length,
    passedCases,
    passRate: passedCases / (ended.length || 1),
    interval: wilsonInterval(passedCases, ended.length),
    firstTryRate: count(({ isFirstTry }) => isFirstTry) / (ended.length || 1),
    falsePasses: countWrong(true),
    falseFailures: countWrong(false),
    usage: loop?.usage ?? NO_USAGE,
    revisions: describeRevisions(variant),
  }
}

function compare(name: string, first: EndedCase[], later: EndedCase[]): Comparison {
  const before = new Map(first.map(({ caseId, passed }) => [caseId, passed]))
  const changedTo = (verdict: boolean): string[] =>
    later.flatMap(({ caseId, passed }) => (passed === verdict && before.get(caseId) === !verdict ? caseId : []))
  const [regressed, fixed] = [changedTo(false), changedTo(true)]
  return { name, regressed, fixed, pValue: signTest(regressed.length, fixed.length) }
}

function* reasonsAgainst(
  { minPassRate = 1, maxRegressions = Infinity }: SuiteDefinition,
  { name, passedCases, cases, passRate }: VariantReport,
  comparison: Comparison | undefined,
): Generator<string> {
  if (passRate < minPassRate)
    yield `${quote(name)} passed ${passedCases} of ${plural(cases, 'case')}, and \`minPassRate\` is ${minPassRate}.`
  if (!comparison) return
  const { regressed, pValue } = comparison
  if (pValue < SIGNIFICANCE) yield `${quote(name)} is worse than the first variant, with p = ${pValue.toPrecision(2)}.`
  if (regressed.length > maxRegressions)
    yield `${plural(regressed.length, 'case')} regressed, and \`maxRegressions\` is ${maxRegressions}.`
}

export function describeRun(state: State, tested: Tested): RunReport {
  const { run, suite } = tested
  const root = scopeAt(state, ROOT)
  const ended = run.variants.map((_variant, position) => endedCasesOf(state, tested, position))
  const variants = run.variants.map((variant, position) =>
    describeVariant(variant, ended[position] ?? [], stepAt(state, root, position), suite),
  )
  const [first = [], ...later] = ended
  const comparisons = later.map((cases, index) => compare(run.variants[index + 1]?.name ?? '', first, cases))
  const [status, last] = [statusOf(state, root), variants.at(-1)]
  const reasons = status === 'completed' && last ? [...reasonsAgainst(suite, last, comparisons.at(-1))] : []
  return {
    runId: root.executionId,
    suiteId: run.id,
    revision: run.revision,
    status,
    passed: status === 'completed' && reasons.length === 0,
    reasons,
    error: root.end?.failure ? describeFailure(root.end.failure) : null,
    startTime: isoTime(root.startedAt),
    endTime: root.end ? isoTime(root.end.at) : null,
    repeat: run.repeat,
    usage: root.usage,
    variants,
    comparisons,
  }
}

/** Its `result` and the rest of its `reasons` are values, which the caller loads. */
export function describeCase(state: State, ended: EndedCase): Omit<CaseReport, 'result'> & { refs: [Ref, Ref] } {
  const { caseId, variant, passed, shown } = ended
  const { failure, verdicts, result: unmet, childId = null } = shown
  const child = state.scopes[shown.path]
  const objections = verdicts.flatMap((verdict) =>
    passed || (child && verdict.passed) ? [] : [describeVerdict(verdict), ...verdict.hints].join(' '),
  )
  const result = (child ? child.end?.result : verdicts[0]?.report) ?? null
  const reasons = failure ? [failure.message] : objections
  return { caseId, variant, passed, reasons, executionId: childId, refs: [result, unmet] }
}
