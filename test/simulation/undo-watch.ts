// What must hold of undos and `finally`, worked out from the events and the calls alone, and not from the core's ledger.
import assert from 'node:assert/strict'
import { byValue } from '#src/executions/core/by-value.js'
import { isOpen, lineageOf, nodeOf, placeOf, ROOT, runAt, type State } from '#src/executions/core/state.js'
import type { Event, Fork, Path } from '#src/executions/core/stored.js'
import { describeUndo } from '#src/executions/reading/undos.js'

export class UndoWatch {
  /** The steps with an `undo` that gave a result, the latest last. */
  readonly #acted = new Set<Path>()
  /** Those with a call that was sent and not refused. */
  readonly #sent = new Set<Path>()
  readonly #undone = new Map<Path, string>()
  #isAborted = false

  aborted(): void {
    this.#isAborted = true
  }

  callMayHaveArrived(state: State, path: Path): void {
    if (nodeOf(state, runAt(state, path)).undo !== undefined) this.#sent.add(path)
  }

  /** `state` has just had `event` applied. */
  see(state: State, event: Event): void {
    const run = event.type.startsWith('execution.') ? undefined : state.runs[event.path]
    if (!run) return
    const gaveResult =
      event.type === 'step.answered' ||
      event.type === 'step.completed' ||
      (event.type === 'step.copied' && event.copy.isOwed)
    if (gaveResult && nodeOf(state, run).undo !== undefined) this.#acted.add(run.path)
    if (event.type === 'task.created') assert.ok(!run.closing, 'an undo or `finally` waits for a person')
    if (event.type === 'step.opened' && run.part === 'undo') this.#beginUndo(state, run.parent)
    if (run.part === 'undo' && !isOpen(run)) this.#undone.set(run.parent, run.status)
    if (event.type === 'step.opened' && !run.part && placeOf(state, run).isFinal) this.#beginFinal(state, run.scope)
  }

  /** The executions whose failure undoes the run: those above it, up to an undo or a `finally` step. */
  #answerable(state: State, path: Path): Path[] {
    const lineage = lineageOf(state, runAt(state, path))
    const edge = lineage.findIndex((run) => run.part === 'undo' || placeOf(state, run).isFinal)
    return lineage.slice(0, edge === -1 ? undefined : edge).map(({ scope }) => scope)
  }

  #outermostFailing(state: State, path: Path): Path | undefined {
    return this.#answerable(state, path).findLast((scope) => {
      const { end, closing } = state.scopes[scope] ?? {}
      return ((end ?? closing)?.status ?? 'completed') !== 'completed'
    })
  }

  #under(state: State, scope: Path): Path[] {
    return [...this.#acted].filter((path) => this.#answerable(state, path).includes(scope))
  }

  #beginUndo(state: State, path: Path): void {
    const failing = this.#outermostFailing(state, path)
    assert.ok(failing !== undefined, 'a step of an execution that stands is undone')
    assert.ok(!this.#undone.has(path), 'a step is undone twice')
    const steps = this.#under(state, failing)
    assert.ok(!steps.some((each) => this.#undone.get(each) === 'running'), 'two undos run at once')
    assert.equal(
      steps.findLast((each) => !this.#undone.has(each)),
      path,
      'an undo is not that of the latest step',
    )
    this.#undone.set(path, 'running')
  }

  #beginFinal(state: State, scope: Path): void {
    if (state.scopes[scope]?.closing?.status === 'completed') return
    const isOver = (path: Path): boolean => (this.#undone.get(path) ?? 'running') !== 'running'
    assert.ok(this.#under(state, scope).every(isOver), '`finally` runs before the undos')
  }

  /** At the end. */
  check(state: State): void {
    for (const path of new Set([...this.#acted, ...this.#sent])) {
      if (this.#outermostFailing(state, path) === undefined) continue
      const shown = describeUndo(state, runAt(state, path))?.status ?? 'nothing'
      const status = this.#undone.get(path)
      if (status === 'completed') continue
      assert.ok(['failed', 'unknown', 'skipped'].includes(shown), `${path} is not undone, and shows as ${shown}`)
      if (this.#isAborted) continue
      assert.ok(state.scopes[ROOT]?.ledger?.undoFailed, 'a failed undo is not told of')
      assert.ok(status === 'failed' || !this.#acted.has(path), `the undo of ${path} was never tried`)
    }
    for (const scope of this.#isAborted || state.isQueued ? [] : Object.values(state.scopes)) {
      const finals = state.program.flows[scope.flow]?.places.filter(({ isFinal }) => isFinal) ?? []
      const hasRun = ({ path }: { path: Path }): boolean =>
        ['completed', 'failed'].includes(state.runs[scope.path + path]?.status ?? '')
      assert.ok(finals.every(hasRun), 'a `finally` step did not run')
    }
  }

  checkFork(source: State, { copies, calls }: Fork): void {
    for (const [path, status] of this.#undone) {
      const name = byValue(source, path)
      const isWithin = (other: Path): boolean => other === name || other.startsWith(`${name}/`)
      if (status !== 'completed' || runAt(source, path).closing) continue
      assert.ok(!Object.keys(copies).some(isWithin), 'a fork copies what was undone')
      assert.ok(!Object.keys(calls).some(isWithin), 'a fork keeps the key of a call that was undone')
    }
  }
}
