// What `stepgate test` prints at its end: a table, each failure with its reasons, and the verdict.
import { plural } from '../kernel/wording.js'
import { describeUsage, indent, tabulate } from './terminal.js'
import { type CaseReport, hasPassed, type SuiteOutcome, type RunReport } from './test-run.js'

const HEADINGS = ['Suite', 'Variant', 'Passed', 'Rate', '95% interval', 'First try', 'Notes']

/** Rounded down, so that a rate which falls short never reads as its mark. */
const percent = (share = 0): string => `${Math.floor(share * 100 + 1e-9)}%`

function notesOn(variant: RunReport['variants'][number], { comparisons }: RunReport): string[] {
  const { name, cases, endedCases, falsePasses, falseFailures, usage } = variant
  const compared = comparisons.find((each) => each.name === name)
  return [
    endedCases < cases ? `${cases - endedCases} not ended` : [],
    compared
      ? `${compared.regressed.length} regressed, ${compared.fixed.length} fixed, p = ${compared.pValue.toPrecision(2)}`
      : [],
    falsePasses === undefined ? [] : `${falsePasses} wrongly passed, ${falseFailures} wrongly failed`,
    describeUsage(usage),
  ].flat()
}

function rowsOf({ suiteId, run }: SuiteOutcome): string[][] {
  if (!run) return []
  return run.variants.map((variant) => [
    suiteId,
    variant.name,
    `${variant.passedCases}/${variant.cases}`,
    percent(variant.passRate),
    variant.interval.map((bound) => `${Math.round(bound * 100)}%`).join(' to '),
    percent(variant.firstTryRate),
    notesOn(variant, run).join(', '),
  ])
}

function failuresOf({ suiteId, run, cases }: SuiteOutcome): string[] {
  const regressed = new Map(run?.comparisons.map((each) => [each.name, new Set(each.regressed)]))
  function describe({ caseId, variant, reasons }: CaseReport): string {
    const remark = regressed.get(variant)?.has(caseId) ? `${variant}, regressed` : variant
    const heading = `✖ ${suiteId}, case ${caseId}${regressed.size > 0 ? ` (${remark})` : ''}`
    return [heading, ...reasons.map((reason) => indent(reason))].join('\n')
  }
  return cases.filter(({ passed }) => !passed).map(describe)
}

function verdictOf({ suiteId, run, error }: SuiteOutcome): string {
  return `${suiteId} ${run ? 'failed' : 'was not run'}. ${error ?? run?.reasons.join(' ')}`
}

export function describeOutcomes(outcomes: SuiteOutcome[]): string {
  const rows = outcomes.flatMap(rowsOf)
  const headings = rows.some((row) => row.at(-1)) ? HEADINGS : HEADINGS.slice(0, -1)
  const failed = outcomes.filter((outcome) => !hasPassed(outcome))
  const total = `${outcomes.length - failed.length} of ${plural(outcomes.length, 'suite')} passed.`
  return [
    rows.length > 0 ? tabulate([headings, ...rows]) : '',
    outcomes.flatMap(failuresOf).join('\n'),
    [...failed.map(verdictOf), total].join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n')
}
