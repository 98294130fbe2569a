// Conversations and the cache in the simulation: what a step recalls, and what may be written of it.
import assert from 'node:assert/strict'
import { type CacheChange, noteCacheChanges } from '#src/executions/cache/changes.js'
import { turnsAddedBy } from '#src/executions/conversations/turns.js'
import type { Command } from '#src/executions/core/pending.js'
import { nodeOf, ROOT, runAt, scopeAt, type State } from '#src/executions/core/state.js'
import type { Event, Path, Recalled } from '#src/executions/core/stored.js'
import type { Node } from '#src/workflows/program.js'
import type { Dice } from '../support/random.js'

const SOMETHING = { value: 'something' }

export function randomRecall(dice: Dice, { recall, path }: Command<'prepare'>, { judges }: Node): Recalled | undefined {
  if (recall?.conversation) return recall.conversation.isIsolated ? {} : { conversation: { key: 'k', earlier: [] } }
  if (!recall?.cache) return undefined
  const verdicts = judges.map(() => SOMETHING)
  const hit = { from: 'exec-0', result: SOMETHING, verdicts, questions: JSON.stringify(verdicts) }
  return { cache: { key: path, hit: recall.cache.mayHit && dice.chance(0.5) ? hit : undefined } }
}

/** Follows one execution, with a record of its own of where each step's answer came from. */
export class MemoryWatch {
  readonly #sources = new Map<Path, 'cache' | 'model' | 'person'>()
  readonly #cached = new Set<string>()

  /** `state` has just had `event` applied. */
  see(state: State, event: Event): void {
    const { type, path } = event
    const isHit = (each: Path): boolean => this.#sources.get(each) === 'cache'
    if (type === 'step.opened' || type === 'step.retrying') this.#sources.delete(path)
    if (type === 'step.recalled')
      assert.ok(!state.setup.isIsolated || !(event.cache ?? event.conversation), 'an isolated step recalls')
    if (type === 'step.recalled' && event.cache?.hit) {
      assert.ok(!state.setup.skipsCache && runAt(state, path).turns.length === 0, 'a step that must run anew is cached')
      this.#sources.set(path, 'cache')
    }
    if (type === 'step.opened' && runAt(state, path).part === 'judge')
      assert.ok(!isHit(runAt(state, path).parent), 'a cached answer costs a judge')
    const asksModel = type === 'work.ordered' && event.work.kind === 'ask'
    if (asksModel || (type === 'task.created' && event.task.kind === 'prompt')) {
      assert.ok(!isHit(path), 'a cached answer is asked for all the same')
      this.#sources.set(path, asksModel ? 'model' : 'person')
    }
    if (type === 'task.created' && event.task.kind === 'escalation') this.#sources.set(path, 'person')
    this.#seeCache(state, event)
  }

  #seeCache(state: State, event: Event): void {
    const noted: { cacheChanges?: CacheChange[] } = {}
    noteCacheChanges(state, event, noted)
    for (const { key, keep } of noted.cacheChanges ?? []) {
      if (!keep) this.#cached.delete(key)
      if (!keep) continue
      const run = runAt(state, event.path)
      const passed = run.verdicts.filter((verdict) => verdict.passed)
      assert.equal(this.#sources.get(key), 'model', 'an answer that no model gave is kept')
      assert.equal(passed.length, nodeOf(state, run).gates.length, 'an answer that failed a gate is kept')
      assert.ok(keep.answer.verdicts.every(Boolean), 'an answer is kept without its verdicts')
      this.#cached.add(key)
    }
    if (event.type === 'step.reset' && event.rejection)
      assert.ok(!this.#cached.has(event.path), 'an answer that is being repaired stays in the cache')
  }
}

/** `added` has the ids of the turns that the execution's sources have added, and gets its own. */
export function checkTurns(state: State, added: Set<string>): void {
  const turns = turnsAddedBy(state) ?? []
  const hasCompleted = scopeAt(state, ROOT).end?.status === 'completed'
  assert.ok(hasCompleted || turns.length === 0, 'an execution that did not complete adds a turn')
  assert.equal(new Set(turns.map(({ id }) => id)).size, turns.length, 'an execution adds a turn twice')
  for (const { id, isAdded } of turns) {
    assert.ok(!isAdded || added.has(id), 'a turn is taken to have been added, and is lost')
    added.add(id)
  }
}
