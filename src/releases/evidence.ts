// What a suite's run has shown, and whether that is what a release would make live.
import { type Catalog, type Pins, pinsOf } from '../definitions/catalog.js'
import { type Choose, chooseLive } from '../definitions/live.js'
import { keyOf, parseKey, parseReference, type Revision } from '../definitions/references.js'
import { gatesOf, subjectsOf } from '../suites/inspect.js'
import type { SuiteDefinition } from '../suites/schema.js'
import { keyOfTarget, type Target, type Transaction } from './store.js'

export interface Candidate extends Target {
  revision: number
}

/** What bare ids would mean once `candidates` were released. Of two for one id, the later counts. */
export function chooseAfter(candidates: Candidate[]): Choose {
  const revisions = new Map(candidates.map((each) => [keyOfTarget(each), each.revision]))
  return (standing, kind, id) => revisions.get(keyOfTarget({ kind, id })) ?? chooseLive(standing)
}

function candidateOf(key: string, revision: number): Candidate {
  const { kind, reference } = parseKey(key)
  return { kind, id: parseReference(reference).id, revision }
}

const nameOf = (candidate: Candidate): string => `${keyOfTarget(candidate)}@${candidate.revision}`
const revisionsIn = (pins: Pins): Set<string> =>
  new Set(Object.entries(pins).map(([key, revision]) => nameOf(candidateOf(key, revision))))

/** The keys may differ, since a suite may pin what it tests, and the workflow made for a prompt pins that prompt. */
function isSame(tested: Pins, wanted: Pins): boolean {
  const [had, needed] = [revisionsIn(tested), revisionsIn(wanted)]
  return (
    had.size === needed.size &&
    [...needed].every((each) => had.has(each)) &&
    Object.entries(wanted).every(([key, revision]) => (tested[key] ?? revision) === revision)
  )
}

/** The revisions that releasing a run makes live, one for each id. One that a definition pins is left out. */
export function candidatesOf(pins: Pins, suite: SuiteDefinition): Candidate[] {
  const subjects = subjectsOf(suite).map(keyOf)
  const found = new Map<string, Candidate>()
  for (const [key, revision] of Object.entries(pins)) {
    if (parseReference(parseKey(key).reference).revision !== undefined && !subjects.includes(key)) continue
    const candidate = candidateOf(key, revision)
    const bare = keyOfTarget(candidate)
    found.set(bare, { ...candidate, revision: pins[bare] ?? revision })
  }
  return [...found.values()]
}

/** Why the suite does not vouch for `candidate`, if it is released `together` with others. */
export async function whyUnproven(
  suiteId: string,
  candidate: Candidate,
  together: Candidate[],
  { catalog, passedRuns }: Pick<Transaction, 'passedRuns'> & { catalog: Catalog },
): Promise<string | undefined> {
  const choose = chooseAfter([...together, candidate])
  const mention = { kind: 'suite' as const, reference: suiteId }
  const suite = (await catalog.resolve([mention], {}, choose))[keyOf(mention)] as Revision<SuiteDefinition> | undefined
  if (!suite) return 'That suite is not registered.'
  const subjects = subjectsOf(suite.definition).map(({ kind, reference }) => ({
    kind,
    reference: parseReference(reference).id,
  }))
  const wanted = pinsOf(await catalog.resolve(subjects, {}, choose))
  if (!revisionsIn({ ...wanted, [keyOf(mention)]: suite.revision }).has(nameOf(candidate)))
    return 'What that suite tests would not use this revision.'
  const judges = pinsOf(await catalog.resolve(gatesOf(suite.definition)))
  const runs = await passedRuns(suiteId, suite.revision)
  if (runs.some(({ pins, judgePins }) => isSame(pins, wanted) && isSame(judgePins, judges))) return undefined
  return runs.length === 0
    ? `No run of the suite's revision ${suite.revision} has passed without a \`model\`. Run it first.`
    : 'No run has passed on the revisions that would be live. Fix what failed and run it, or release all that one passed run used.'
}
