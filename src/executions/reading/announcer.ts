import type { Announcement } from '../../kernel/announcement.js'
import { elapsedMs, flowOf, ROOT, type Scope, scopeAt, type State } from '../core/state.js'
import type { Event } from '../core/stored.js'
import type { ExecutionEvent } from '../schema.js'
import { EventViews } from './events.js'

function toAnnouncement(state: State, scope: Scope, shown: ExecutionEvent): Announcement {
  const announcement: Announcement = shown
  announcement.executionId = scope.executionId
  announcement.workflowId = flowOf(state, scope).id
  announcement.labels = state.setup.labels
  const root = scopeAt(state, ROOT)
  if (scope.path !== ROOT) announcement.root = { executionId: root.executionId, workflowId: flowOf(state, root).id }
  if (!scope.end) return announcement
  const duration = elapsedMs(scope.startedAt, scope.end.at)
  return Object.assign(announcement, { status: scope.end.status, error: shown.error ?? null, duration })
}

/** Follows a log from its start, and gives the events of the root and of each child as the outside is told of them. */
export class Announcer {
  readonly #views = new EventViews()

  /** `state` has just had `event` applied. A replay gives no list, and only counts the events. */
  see(state: State, event: Event, into?: Announcement[]): void {
    this.#views.see(state, event, (scope, shown) => {
      // A task or an undo is its root's, and is announced once.
      if (scope.path === ROOT || !/^(?:task|undo)\./.test(shown.type)) into?.push(toAnnouncement(state, scope, shown))
    })
  }
}
