// Makes an execution into one more case of a suite.
import type { Catalog } from '../../definitions/catalog.js'
import type { Kind } from '../../definitions/kind.js'
import { chooseLive, chooseNewest } from '../../definitions/live.js'
import { keyOf, type Mention, parseReference } from '../../definitions/references.js'
import type { DefinitionService, Stored } from '../../definitions/service.js'
import { ServiceError } from '../../kernel/errors.js'
import type { JsonObject } from '../../kernel/json.js'
import { quote } from '../../kernel/wording.js'
import { subjectsOf } from '../../suites/inspect.js'
import { MOST_CASES, type SuiteCase, type SuiteDefinition } from '../../suites/schema.js'
import { at } from '../../workflows/graph.js'
import { rootIdOf } from '../core/ids.js'
import { flowOf, ROOT, scopeAt } from '../core/state.js'
import { noSuchExecution, type Replayer } from '../replay.js'
import type { Values } from '../values.js'
import { Recording } from './recording.js'
import { testedWorkflowOf } from './service.js'

interface Dependencies {
  catalog: Catalog
  replayer: Replayer
  values: Values
  definitions: DefinitionService
  kind: Kind
}

interface Recorded {
  workflowId: string
  promptId?: string
  given: SuiteCase
}

export type AddCase = (
  suiteId: string,
  request: { executionId: string; expect?: SuiteCase['expect'] },
) => Promise<{ suiteId: string; revision: number; caseId: string }>

async function record({ replayer, values }: Dependencies, executionId: string): Promise<Recorded> {
  const [rootId, recording] = [rootIdOf(executionId), new Recording(executionId)]
  const state = await replayer.replay(rootId, recording.see)
  if (recording.path === undefined) throw noSuchExecution(executionId)
  const isRoot = recording.path === ROOT
  if (isRoot && state.setup.suite)
    throw new ServiceError('INVALID_OPERATION', 'That is a run of a suite. Give the execution of one of its cases.')
  const [scope, read] = [scopeAt(state, recording.path), values.readerFor(rootId)]
  const [inputs] = (await read([scope.inputs])) as [JsonObject]
  const mocks = await recording.mocks(read)
  return {
    workflowId: flowOf(state, scope).id,
    promptId: isRoot ? state.setup.workflow.prompt?.id : undefined,
    given: { inputs, mocks: Object.keys(mocks).length > 0 ? mocks : undefined },
  }
}

/** A prompt with a `workflowId` runs as that workflow, and its executions keep no record of the prompt. */
async function promptRunsAs(workflowId: string, prompt: Mention, catalog: Catalog): Promise<boolean> {
  for (const choose of [chooseNewest, chooseLive]) {
    const resolved = await catalog.resolve([prompt], {}, choose)
    const tested = resolved[keyOf(prompt)] && testedWorkflowOf(prompt, resolved)
    if (tested?.id === workflowId && !tested.prompt) return true
  }
  return false
}

async function refuseUnlessTested(suite: SuiteDefinition, ran: Recorded, catalog: Catalog): Promise<void> {
  const subject = at(subjectsOf(suite), 0)
  const { id } = parseReference(subject.reference)
  if (subject.kind === 'workflow' && id === ran.workflowId) return
  if (subject.kind === 'prompt' && (id === ran.promptId || (await promptRunsAs(ran.workflowId, subject, catalog))))
    return
  const tests = `The suite ${quote(suite.id)} tests the ${subject.kind} ${quote(id)}`
  throw new ServiceError('INVALID_OPERATION', `${tests}, and the execution ran ${quote(ran.workflowId)}.`)
}

function freeId({ cases }: SuiteDefinition, executionId: string): string {
  const taken = new Set(cases.map(({ id }) => id))
  let id = executionId
  for (let serial = 2; taken.has(id); serial++) id = `${executionId}-${serial}`
  return id
}

/** Stores the revision after `base`, or gives nothing if another came first. */
function storeAfter({ definitions, kind }: Dependencies, base: number, suite: SuiteDefinition): Promise<Stored | void> {
  // The round trip through JSON removes the keys that are undefined.
  const definition: unknown = JSON.parse(JSON.stringify(suite))
  return definitions.replace(kind, suite.id, definition, '', `"${base}"`).catch((error: unknown) => {
    if (!(error instanceof ServiceError) || error.code !== 'CONFLICT') throw error
  })
}

export function createAddCase(dependencies: Dependencies): AddCase {
  return async (suiteId, { executionId, expect }) => {
    const recorded = await record(dependencies, executionId)
    for (;;) {
      const { revision, definition } = await dependencies.definitions.get(dependencies.kind, suiteId)
      const suite = definition as SuiteDefinition
      await refuseUnlessTested(suite, recorded, dependencies.catalog)
      if (suite.cases.length >= MOST_CASES)
        throw new ServiceError('INVALID_OPERATION', `The suite has ${MOST_CASES} cases, which is the most.`)
      const caseId = freeId(suite, executionId)
      const cases = [...suite.cases, { id: caseId, ...recorded.given, expect }]
      const stored = await storeAfter(dependencies, revision, { ...suite, cases })
      if (stored) return { suiteId, revision: stored.row.revision, caseId }
    }
  }
}
