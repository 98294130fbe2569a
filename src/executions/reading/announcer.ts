import type { Announcement } from '../../kernel/announcement.js'
import type { Event, Path } from '../core/events.js'
import { elapsedMs, flowOf, ROOT, type Scope, scopeAt, type State } from '../core/state.js'
import type { ExecutionEvent } from '../schema.js'
import { EventView } from './events.js'

function identify(state: State, scope: Scope): { executionId: string; workflowId: string } {
  return { executionId: scope.executionId, workflowId: flowOf(state, scope).id }
}

function toAnnouncement(state: State, scope: Scope, shown: ExecutionEvent): Announcement {
  const announcement: Announcement = shown
  announcement.executionId = scope.executionId
  announcement.workflowId = flowOf(state, scope).id
  announcement.labels = state.setup.labels
  if (scope.path !== ROOT) announcement.root = identify(state, scopeAt(state, ROOT))
  if (!scope.end) return announcement
  const duration = elapsedMs(scope.startedAt, scope.end.at)
  return Object.assign(announcement, { status: scope.end.status, error: shown.error ?? null, duration })
}

/** Follows a log from its start, and gives the events of the root and of each child as the outside is told of them. */
export class Announcer {
  readonly #views = new Map<Path, EventView>()

  /** `state` has just had `event` applied. */
  see(state: State, event: Event): Announcement[] {
    if (event.type === 'execution.started') this.#views.set(event.path, new EventView(event.executionId))
    const announcements: Announcement[] = []
    for (const path of this.#concerned(event)) {
      const view = this.#views.get(path)
      const shown = view?.see(state, event)
      if (view?.hasEnded) this.#views.delete(path)
      // A task is its root's, and is announced once.
      if (shown && (path === ROOT || !shown.type.startsWith('task.')))
        announcements.push(toAnnouncement(state, scopeAt(state, path), shown))
    }
    return announcements
  }

  #concerned({ type, path }: Event): Path[] {
    if (this.#views.size === 1 || type === 'execution.paused' || type === 'execution.resumed')
      return [...this.#views.keys()]
    const paths = [path]
    for (let end = path.length; end > 0;) {
      end = path.lastIndexOf('/', end - 1)
      paths.push(path.slice(0, end))
    }
    return paths
  }
}
