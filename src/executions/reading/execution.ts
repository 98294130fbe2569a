import type { Evaluation } from '../../gates/schema.js'
import { toGateResults } from '../../gates/score.js'
import { isoTime } from '../../kernel/clock.js'
import { fromEntries, type JsonObject } from '../../kernel/json.js'
import type { TemplateResponse } from '../../templates/schema.js'
import { bytesOf } from '../core/refs.js'
import {
  elapsedMs,
  flowOf,
  hasWorkUnder,
  isWorking,
  itemErrorsOf,
  nodeOf,
  openRunsUnder,
  pathOf,
  resultOf,
  type Run,
  type Scope,
  type State,
} from '../core/state.js'
import type { Ref } from '../core/stored.js'
import type { Execution, StepResult } from '../schema.js'
import type { ReadValues } from '../values.js'
import { turnedDownBy } from './judged.js'
import { describeFailure } from './places.js'
import { revisionsOf } from './revisions.js'
import { summarize } from './summary.js'
import { bytesOfTask, describeTask, recordTask, type TaskRecord } from './tasks.js'
import { describeUndo } from './undos.js'

export const MOST_RESULT_BYTES_IN_A_REPLY = 8 * 1024 * 1024
const MOST_SIGNALS = 100

export function stepStatusOf(state: State, scope: Scope, run: Run | undefined): StepResult['status'] {
  if (!run || run.status === 'dormant') return scope.end ? 'cancelled' : 'pending'
  if (run.status === 'opened') return run.work?.kind === 'task' ? 'waiting' : 'pending'
  if (run.status !== 'running') return run.status
  if (isWorking(run.work) || hasWorkUnder(state, run.path) || run.work?.kind === 'resume') return 'running'
  // A gate step whose repairs are under way has yet to have its turn again.
  return run.work?.kind === 'repairs' ? 'pending' : 'waiting'
}

/** A step with parts or a child is held when all the work beneath it is. */
function holdOf(state: State, run: Run): StepResult['waitingFor'] {
  const { work, heldFor, path } = run
  if (isWorking(work)) return work?.kind === 'timer' && work.next !== 'continue' ? 'retry' : heldFor
  let first: StepResult['waitingFor']
  for (const part of openRunsUnder(state, path)) {
    if (!isWorking(part.work) && !hasWorkUnder(state, part.path)) continue
    const hold = holdOf(state, part)
    if (!hold) return undefined
    first ??= hold
  }
  return first
}

function retryOf({ retry, turns, attempts, startedAt = 0 }: Run): StepResult['retry'] {
  if (retry) {
    const { attempt, isRepair, failure, dueAt } = retry
    return { attempt, reason: isRepair ? 'repair' : 'error', error: describeFailure(failure), time: isoTime(dueAt) }
  }
  // A step that a gate step sent back starts afresh, with only the gate's hints.
  const sentBack = turns.findLast((turn) => turn.kind === 'rejection')
  const error = sentBack && { kind: 'gate_failed' as const, message: sentBack.hints.join(' ') }
  return error && { attempt: attempts, reason: 'repair', error, time: isoTime(startedAt) }
}

function countItems(state: State, run: Run): StepResult['items'] {
  const { loop, isCopy, result } = run
  if (!loop) return undefined
  const failed = loop.errors.length
  const isList = nodeOf(state, run).type === 'for_each'
  if (!isCopy) return { total: isList ? loop.count : loop.opened, ended: loop.opened - loop.active, failed }
  // A copy keeps no count, but a `for_each` has an entry for each item in its result.
  return isList && result && 'list' in result
    ? { total: result.list.length, ended: result.list.length, failed }
    : undefined
}

export function describeStep(state: State, scope: Scope, run: Run | undefined, now: number): StepResult {
  const status = stepStatusOf(state, scope, run)
  if (!run) return { status, result: null, duration: 0, timestamp: null, attempts: 0 }
  const { startedAt, endedAt, attempts, usage, failure, childId: executionId, isCopy: copied, loop } = run
  const timestamp = endedAt ?? startedAt
  return {
    status,
    waitingFor: status === 'running' ? holdOf(state, run) : undefined,
    outcome: status === 'completed' ? run.outcome : undefined,
    retry: run.status === 'running' && status !== 'waiting' ? retryOf(run) : undefined,
    corrected: run.corrected,
    items: countItems(state, run),
    result: null,
    duration: startedAt === undefined ? 0 : elapsedMs(startedAt, endedAt ?? now),
    timestamp: timestamp === undefined ? null : isoTime(timestamp),
    attempts,
    usage,
    error: failure && describeFailure(failure),
    errors: nodeOf(state, run).type === 'for_each' && loop?.errors.length ? itemErrorsOf(run) : undefined,
    executionId,
    copied,
    cached: run.cache?.hit && true,
    cachedFrom: run.cache?.hit?.from,
    conversation: (run.conversation ?? run.kept?.turn)?.key,
    edited: run.editedBy === undefined ? undefined : { by: run.editedBy },
    undo: describeUndo(state, run),
  }
}

/** The indexes of the largest results, until the rest fit in a reply. */
function tooLargeAmong(results: Ref[]): Set<number> {
  const sizes = results.map(bytesOf)
  let total = sizes.reduce((sum, size) => sum + size, 0)
  const left = new Set<number>()
  if (total <= MOST_RESULT_BYTES_IN_A_REPLY) return left
  for (const [index, size] of [...sizes.entries()].sort(([, a], [, b]) => b - a)) {
    if (total <= MOST_RESULT_BYTES_IN_A_REPLY) break
    left.add(index)
    total -= size
  }
  return left
}

interface Viewing {
  read: ReadValues
  baseUrl: string
  now: number
}

/** The open tasks under `scope`, abridged once they no longer fit in a reply. */
function taskRecordsOf(state: State, scope: Scope): TaskRecord[] {
  let room = MOST_RESULT_BYTES_IN_A_REPLY
  return [...state.tasks]
    .flatMap(([taskId, path]) => (path.startsWith(`${scope.path}/`) && recordTask(state, taskId)) || [])
    .map((record, index) => {
      room -= bytesOfTask(record)
      return room < 0 && index > 0 ? { task: { ...record.task, abridged: true } } : record
    })
}

function awaitedSignals({ listeners }: State, scope: Scope): string[] | undefined {
  const awaited = Object.keys(listeners).filter((key) =>
    listeners[key]?.some((path) => path.startsWith(`${scope.path}/`)),
  )
  return awaited.length > 0 ? awaited.slice(0, MOST_SIGNALS).map((key) => key.slice(1)) : undefined
}

/** Takes all that it needs of the state before its first wait, since a shared state moves on meanwhile. */
export async function describeExecution(
  state: State,
  scope: Scope,
  { read, baseUrl, now }: Viewing,
): Promise<Execution> {
  const places = flowOf(state, scope).places.slice(0, -1)
  const runs = places.map((place) => state.runs[pathOf(scope, place)])
  const summary = summarize(state, scope, now)
  const turnedDown = new Set<Run | undefined>()
  for (const run of runs) if (run) for (const each of turnedDownBy(state, run)) turnedDown.add(each)
  const steps = places.map(({ stepId }, index): [string, StepResult] => {
    const entry = describeStep(state, scope, runs[index], now)
    if (turnedDown.has(runs[index])) entry.outcome = 'rejected'
    return [stepId, entry]
  })
  const tasks = taskRecordsOf(state, scope)
  const signals = awaitedSignals(state, scope)
  const resultRefs = [...runs.map(resultOf), scope.end?.result ?? null]
  const left = tooLargeAmong(resultRefs)
  const hasFinalResult = !left.has(places.length)
  const [inputs, templateResponse, results, reports] = (await read([
    scope.inputs,
    (hasFinalResult && scope.end?.response) || null,
    { list: resultRefs.map((ref, index) => (left.has(index) ? null : ref)) },
    { list: runs.map((run) => (run?.verdicts.length ? { list: run.verdicts.map(({ report }) => report) } : null)) },
  ])) as [JsonObject, TemplateResponse | null, unknown[], (Evaluation[] | null)[]]

  const url = `${baseUrl}/executions/${scope.executionId}`
  steps.forEach(([stepId, entry], index) => {
    entry.result = results[index]
    if (left.has(index)) entry.resultUrl = `${url}/steps/${stepId}/result`
    if (reports[index]) entry.gateResults = toGateResults(reports[index])
  })
  return Object.assign(summary, {
    revisions: revisionsOf(state, scope),
    inputs,
    stepResults: fromEntries(steps),
    finalResult: results.at(-1),
    resultUrl: hasFinalResult ? undefined : `${url}/result`,
    templateResponse: templateResponse ?? undefined,
    signals,
    tasks: await Promise.all(tasks.map((record) => describeTask(record, read, baseUrl))),
  })
}
