import type { Kind, KindOfFile } from '../definitions/kind.js'
import { keyOf, type Mention, notRegistered, parseReference, type Resolved } from '../definitions/references.js'
import { MOST_PROBLEMS, type Problem } from '../kernel/errors.js'
import type { RunJob } from '../kernel/job.js'
import { toPointer } from '../kernel/json.js'
import { defineComponent } from '../kernel/validation.js'
import { CONTENT_QUALITY_GATE, PASSING_CONTEXT } from '../gates/examples.js'
import { noSuchStep } from '../workflows/plan.js'
import type { WorkflowDefinition } from '../workflows/schema.js'
import { withCasesFile } from './cases-file.js'
import { withInputFiles } from './input-files.js'
import { gatesOf, inspectSuiteJob, subjectsOf } from './inspect.js'
import { SuiteDefinition, SuiteFile } from './schema.js'

export const QUALITY_SUITE: SuiteDefinition = {
  id: 'content-quality',
  gateId: CONTENT_QUALITY_GATE.id,
  cases: [
    { id: 'thorough', content: PASSING_CONTEXT.content, passes: true },
    { id: 'curt', content: 'Fine.', passes: false },
  ],
}

const suiteMentions = (suite: SuiteDefinition): Mention[] => [...subjectsOf(suite), ...gatesOf(suite)]

export const SUITE_FILES: KindOfFile<SuiteDefinition> = {
  name: 'suite',
  folder: 'suites',
  component: defineComponent('Suite', SuiteDefinition),
  identityPath: [],
  partIds: [['cases', '*', 'id']],
  mentions: suiteMentions,
  withCompanion: (document, path, limits) => withInputFiles(withCasesFile(document, path, limits), path, limits),
  fileSchema: SuiteFile,
}

/** A misspelt mock of a prompt step would otherwise have the model called, and nobody told. */
function findStrayMocks(suite: SuiteDefinition, resolved: Resolved): Problem[] {
  const found = resolved[keyOf({ kind: 'workflow', reference: suite.workflowId ?? '' })]
  if (!found) return []
  const { steps, finally: finals = [] } = found.definition as WorkflowDefinition
  const known = new Set([...steps, ...finals].map(({ id }) => id))
  const strays = new Map<string, string>()
  for (const [index, { mocks = {} }] of [suite, ...suite.cases].entries()) {
    const path = index === 0 ? '' : `/cases/${index - 1}`
    for (const key of Object.keys(mocks))
      if (!key.includes('/') && !known.has(key) && !strays.has(key)) strays.set(key, path + toPointer(['mocks', key]))
  }
  return [...strays].slice(0, MOST_PROBLEMS).map(([key, path]) => ({ path, message: noSuchStep(key, known) }))
}

export function suiteKind(run: RunJob): Kind<SuiteDefinition> {
  const { workflowId, promptId, gateId } = SuiteDefinition.properties
  return {
    ...SUITE_FILES,
    collection: '/suites',
    bodyKey: 'definition',
    createdBy: 'create_suite',
    findings: {},
    examples: { created: QUALITY_SUITE, scratch: { ...QUALITY_SUITE, id: 'scratch-suite' } },
    listed: {
      shape: { workflowId, promptId, gateId },
      from: (suite) => ({ workflowId: suite.workflowId, promptId: suite.promptId, gateId: suite.gateId }),
    },
    workflowOf: (suite) => suite.workflowId && parseReference(suite.workflowId).id,
    isClosedToModels: true,
    async review(suite, resolved) {
      const unregistered = suiteMentions(suite).filter((each) => !resolved[keyOf(each)])
      return {
        problems: await run(inspectSuiteJob, suite),
        warnings: [
          ...unregistered.map((each) => ({ path: '', message: notRegistered(each) })),
          ...findStrayMocks(suite, resolved),
        ],
      }
    },
  }
}
