// The lists that a state alone cannot give, kept so that a page of one is a slice.
import type { State } from '../core/state.js'
import type { Event } from '../core/stored.js'
import type { ExecutionEvent } from '../schema.js'
import { AttemptIndex } from './attempts.js'
import { EventViews } from './events.js'
import { ItemIndex } from './items.js'

/** Follows a log from its start, for the root and all its children. Its fields are public so that it can be weighed. */
export class History {
  /** By execution id. The event at index `i` has the sequence `i + 1`. */
  readonly events = new Map<string, ExecutionEvent[]>()
  readonly attempts = new AttemptIndex()
  readonly items = new ItemIndex()
  readonly #views = new EventViews()

  /** `state` has just had `event` applied. */
  see(state: State, event: Event): void {
    this.attempts.see(state, event)
    this.items.see(state, event)
    if (event.type === 'execution.started') this.events.set(event.executionId, [])
    this.#views.see(state, event, (scope, shown) => this.events.get(scope.executionId)?.push(shown))
  }

  eventsOf(executionId: string): readonly ExecutionEvent[] {
    return this.events.get(executionId) ?? []
  }
}
