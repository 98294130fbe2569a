// What an execution's events do to the cache: an answer that has passed is kept, and one that a gate fails is dropped.
import { bindingsOf } from '../core/bindings.js'
import { partAt, resultsOfParts } from '../core/parts.js'
import { repairTargets } from '../core/repair.js'
import { flowOf, nodeOf, pathOf, type Run, runAt, scopeAt, type State } from '../core/state.js'
import type { CachedAnswer, CacheMark, Event } from '../core/stored.js'
import { sourcesOfGate } from '../reading/judged.js'

export interface CacheChange extends CacheMark {
  /** A change without `keep` drops the answer. */
  keep?: { workflowId: string; time: number; ttl: number; answer: CachedAnswer }
}

/** A loop's items, or the steps of a run's child. */
function runsWithin(state: State, run: Run): Run[] {
  const child = state.scopes[run.path]
  if (child) return flowOf(state, child).places.flatMap((place) => state.runs[pathOf(child, place)] ?? [])
  return Array.from({ length: run.loop?.opened ?? 0 }).flatMap(
    (_item, index) => partAt(state, run, 'item', index) ?? [],
  )
}

/** The answers that the cache may hold of a run, and of all within it. */
export function marksOf(state: State, run: Run): CacheMark[] {
  if (run.cache) return [{ key: run.cache.key, result: run.result }]
  return run.kept?.cacheMarks ?? runsWithin(state, run).flatMap((inner) => marksOf(state, inner))
}

/** The runs whose results a verdict on `run` is about. A transform only hands on what it has read. */
function subjectsOf(state: State, run: Run): Set<Run> {
  const node = nodeOf(state, run)
  const subjects = new Set(
    node.type === 'gate' ? [...sourcesOfGate(state, run), ...repairTargets(state, run, node.reach)] : [run],
  )
  function see(read: Run): Run {
    subjects.add(read)
    return read
  }
  for (const subject of subjects) if (nodeOf(state, subject).type === 'transform') bindingsOf(state, subject, { see })
  return subjects
}

function keepingOf(state: State, run: Run, time: number): CacheChange[] {
  const { cache: settings, judges } = nodeOf(state, run)
  const { cache, result, answer, verdicts } = run
  // An escalation that was approved or corrected has a verdict that failed.
  if (!settings || !cache || cache.hit || cache.isByCaller || verdicts.some(({ passed }) => !passed)) return []
  const questions = JSON.stringify(judges.map((_judge, index) => partAt(state, run, 'judge', index)?.prepared))
  const kept = { result, answer, questions, verdicts: resultsOfParts(state, run, 'judge', judges.length) }
  const workflowId = flowOf(state, scopeAt(state, run.scope)).id
  return [{ key: cache.key, result, keep: { workflowId, time, ttl: settings.ttl, answer: kept } }]
}

function changesBy(state: State, event: Event): CacheChange[] {
  if (event.type === 'step.completed') return keepingOf(state, runAt(state, event.path), event.at)
  if (event.type !== 'gate.evaluated' || event.verdict.passed) return []
  return [...subjectsOf(state, runAt(state, event.path))].flatMap((subject) => marksOf(state, subject))
}

/** `state` has just had `event` applied. By the time of the commit, a repair may have reset the run. */
export function noteCacheChanges(state: State, event: Event, uncommitted: { cacheChanges?: CacheChange[] }): void {
  if (!state.program.caches || state.setup.isIsolated) return
  for (const change of changesBy(state, event)) (uncommitted.cacheChanges ??= []).push(change)
}
