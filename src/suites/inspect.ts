// What is wrong with a suite that fits its schema.
import { mention, type Mention } from '../definitions/references.js'
import type { Problem } from '../kernel/errors.js'
import type { Job } from '../kernel/job.js'
import { toPointer, weighsAtMost } from '../kernel/json.js'
import { quote } from '../kernel/wording.js'
import { inspect } from '../text/liquid/inspect.js'
import { caseIdOf } from './cases.js'
import type { SuiteCase, SuiteDefinition } from './schema.js'

const OF_A_GATE = ['content', 'passes'] as const
const OF_AN_EXECUTION = ['inputs', 'expect', 'status', 'mocks'] as const

/** What the suite tests. A valid suite has exactly one subject. */
export function subjectsOf({ workflowId, promptId, gateId }: SuiteDefinition): Mention[] {
  return [...mention('workflow', workflowId), ...mention('prompt', promptId), ...mention('gate', gateId)]
}

export const gatesOf = ({ gates = [] }: SuiteDefinition): Mention[] => gates.flatMap((each) => mention('gate', each))

function* inspectChecks({ expect, mocks = {} }: SuiteCase | SuiteDefinition, path: string): Generator<Problem> {
  yield* inspect('condition', expect, `${path}/expect`).problems
  for (const [key, mock] of Object.entries(mocks)) {
    if (['result', 'results', 'error'].filter((each) => each in mock).length === 1) continue
    yield { path: path + toPointer(['mocks', key]), message: 'Give one of `result`, `results` and `error`.' }
  }
}

function* inspectCase(given: SuiteCase, isOfGate: boolean, path: string): Generator<Problem> {
  yield* inspectChecks(given, path)
  for (const key of isOfGate ? OF_A_GATE : [])
    if (given[key] === undefined) yield { path, message: `A case of a gate needs ${quote(key)}.` }
  for (const key of isOfGate ? OF_AN_EXECUTION : OF_A_GATE)
    if (given[key] !== undefined)
      yield { path: `${path}/${key}`, message: `${isOfGate ? 'No' : 'Only a'} case of a gate has ${quote(key)}.` }
}

function* inspectSuite(suite: SuiteDefinition): Generator<Problem> {
  const isOfGate = suite.gateId !== undefined
  if (subjectsOf(suite).length !== 1) yield { path: '', message: 'Give one of `workflowId`, `promptId` and `gateId`.' }
  yield* inspectChecks(suite, '')
  for (const key of isOfGate ? (['gates', 'expect', 'mocks', 'live'] as const) : [])
    if (suite[key] !== undefined) yield { path: `/${key}`, message: `A gate's suite has no ${quote(key)}.` }
  const ids = new Set<string>()
  for (const [index, given] of suite.cases.entries()) {
    const [id, path] = [caseIdOf(given, index), `/cases/${index}`]
    if (ids.has(id)) yield { path, message: `Another case is known as ${quote(id)} too. Give each an id of its own.` }
    ids.add(id)
    yield* inspectCase(given, isOfGate, path)
  }
}

export const inspectSuiteJob: Job<SuiteDefinition, Problem[]> = {
  module: import.meta.url,
  name: 'Inspecting the suite',
  timeLimit: 'checkMs',
  isSmall: (suite) => weighsAtMost(suite, 32_768),
  run: (suite) => [...inspectSuite(suite)],
}
