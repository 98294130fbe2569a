// Lets the work in a database of features end, uses what it remembers once more, and tells what came of both.
import type { Execution } from '#src/executions/schema.js'
import type { RunReport } from '#src/executions/suite-runs/schema.js'
import { mapValues } from '#src/kernel/json.js'
import { type Api, dataOf, type Json } from '../support/api.js'
import { triggerOf } from '../support/schedules.js'
import { casesOf } from '../support/suites.js'
import { converse, deliverOrder, dropInCalls, pollUntil } from './features.js'
import { countCalls, endingOf, finish } from './finish.js'
import type { Stage } from './stage.js'

function fullEndingOf(execution: Execution): Json {
  const { revision, trigger, error, undoFailed, stepResults } = execution
  const marks = mapValues(stepResults, ({ undo, cachedFrom, copied, edited }) => ({
    undo: undo?.status,
    cachedFrom,
    copied,
    edited,
  }))
  return { ...endingOf(execution), revision, trigger, errorKind: error?.kind, undoFailed, marks }
}

/** Goes oldest first, as a queue does. The schedule's new execution has a random id, so endings are listed by workflow. */
async function finishInOrder(api: Api): Promise<Record<string, Json[]>> {
  const executions = (await api.list<Execution>('/executions?per_page=200')).reverse()
  const endings: Record<string, Json[]> = {}
  for (const { executionId, workflowId } of executions.toSorted((a, b) => a.startTime.localeCompare(b.startTime)))
    (endings[workflowId] ??= []).push(fullEndingOf(await finish(api, executionId)))
  return endings
}

async function finishSuiteRun(api: Api): Promise<Json> {
  const [unfinished] = await api.list<RunReport>('/suites/unfinished/runs')
  const run = dataOf(await api.get<RunReport>(`/suite-runs/${unfinished?.runId}?wait=30000`))
  const cases = Object.fromEntries((await casesOf(api, run)).map((each) => [each.caseId, each]))
  return { status: run.status, passed: run.passed, variants: run.variants, cases }
}

/** Sends again what was sent under the release, and starts new executions that rely on what it stored. */
async function useAgain(api: Api, stage: Stage): Promise<Json> {
  const { executions } = dataOf(await deliverOrder(api))
  const dropIn: Json = {}
  for (const [name, send] of Object.entries(dropInCalls(api, stage))) {
    const { status, executionId, content } = await send()
    dropIn[name] = { status, executionId, content }
  }
  const release = dataOf(await api.get('/workflows/editions/release'))
  const sides: number[] = []
  for (let key = 0; key < 6; key++)
    sides.push((await api.execute('editions', { executionOptions: { releaseKey: `key-${key}` } })).revision)
  return {
    delivery: executions.map(({ workflowId, executionId, error }) => [workflowId, executionId ?? error?.code]),
    dropIn,
    release,
    sides,
    nextTurn: (await converse(api, 'four')).stepResults.reply?.result,
    conversation: dataOf(await api.get('/workflows/chat/conversations/c-19')),
    cachedFrom: (await api.execute('caching')).stepResults.draft?.cachedFrom,
  }
}

export async function finishFeatures(api: Api, stage: Stage): Promise<Json> {
  dataOf(await api.post('/workflows/listening-later/triggers/paid/resume'))
  const { nextTime } = await pollUntil(
    () => triggerOf(api, 'nightly'),
    ({ lastTime }) => lastTime?.includes('-01-02T'),
  )
  const outcome = {
    nextTime,
    endings: await finishInOrder(api),
    suiteRun: await finishSuiteRun(api),
    ...(await useAgain(api, stage)),
    executions: (await api.list('/executions?per_page=200')).length,
    calls: countCalls(stage),
    notes: stage.notes().sort().join(),
    // These were in flight, so the service must be able to tell that they are repeats.
    repeatedKeys: [...stage.actors.slowShop.visits, ...stage.actors.slowCheck.visits]
      .map(({ headers }) => String(headers['idempotency-key']))
      .sort(),
  }
  // A record is JSON, which has no `undefined`.
  return JSON.parse(JSON.stringify(outcome)) as Json
}
