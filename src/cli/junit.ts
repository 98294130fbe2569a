// The JUnit XML that CI systems read: a <testsuite> for each variant of each suite.
import type { CaseReport, SuiteOutcome } from './test-run.js'

/** What XML 1.0 cannot hold, not even as a reference: most control characters, and half of a surrogate pair. */
const UNWRITABLE = /(?![\t\n\r])\p{Cc}|[\p{Cs}\uFFFE\uFFFF]/gu
const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' }

/** Line breaks and tabs become references, since a parser makes spaces of those in an attribute. */
function escape(text: string): string {
  return text
    .replace(UNWRITABLE, '\uFFFD')
    .replace(/[&<>"\t\n\r]/g, (sign) => ENTITIES[sign] ?? `&#${sign.charCodeAt(0)};`)
}

/** `content` is XML already. */
function element(name: string, attributes: Record<string, string | number>, content = ''): string {
  const written = Object.entries(attributes).map(([key, value]) => ` ${key}="${escape(String(value))}"`)
  return `<${name}${written.join('')}${content ? `>${content}</${name}>` : '/>'}`
}

interface Group {
  name: string
  cases: CaseReport[]
  /** Why the run did not reach its end. It is a test of its own, or a run that was cut short would look green. */
  error?: string
  seconds: number
}

function groupsOf({ suiteId, run, cases, error }: SuiteOutcome): Group[] {
  if (!run) return [{ name: suiteId, cases, error, seconds: 0 }]
  const { variants, startTime, endTime } = run
  return variants.map(({ name }) => ({
    name: variants.length > 1 ? `${suiteId} (${name})` : suiteId,
    cases: cases.filter(({ variant }) => variant === name),
    error,
    seconds: (Date.parse(endTime ?? startTime) - Date.parse(startTime)) / 1000,
  }))
}

function countsOf(groups: Group[]): Record<string, number> {
  const cases = groups.flatMap((group) => group.cases)
  const errors = groups.filter(({ error }) => error !== undefined).length
  return { tests: cases.length + errors, failures: cases.filter(({ passed }) => !passed).length, errors }
}

const onLines = (elements: string[]): string => `\n${elements.join('\n')}\n`

function toTestsuite(group: Group): string {
  const { name: classname, cases, error, seconds } = group
  const problem = (tag: string, reasons: string[]): string =>
    element(tag, { message: reasons[0] ?? '' }, escape(reasons.join('\n')))
  const tests = cases.map(({ caseId, passed, reasons }) =>
    element('testcase', { name: caseId, classname }, passed ? '' : problem('failure', reasons)),
  )
  if (error !== undefined) tests.push(element('testcase', { name: 'the run', classname }, problem('error', [error])))
  return element('testsuite', { name: classname, ...countsOf([group]), time: seconds }, onLines(tests))
}

export function toJunit(outcomes: SuiteOutcome[]): string {
  const groups = outcomes.flatMap(groupsOf)
  const whole = element('testsuites', { name: 'stepgate', ...countsOf(groups) }, onLines(groups.map(toTestsuite)))
  return `<?xml version="1.0" encoding="UTF-8"?>\n${whole}\n`
}
