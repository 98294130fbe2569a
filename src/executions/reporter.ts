import type { Announcement } from '../kernel/announcement.js'
import type { Span } from '../kernel/span.js'
import type { State } from './core/state.js'
import type { Event } from './core/stored.js'
import { Announcer } from './reading/announcer.js'
import { SpanView } from './reading/spans.js'

/** What operators get to see of the events of one commit. */
export interface CommitReport {
  announcements: Announcement[]
  spans: Span[]
}

/** Makes announcements and spans of events. It must see a log from its start, and drops what it makes of a replay. */
export class Reporter {
  readonly #announcer = new Announcer()
  readonly #spans?: SpanView

  constructor(isTraced: boolean) {
    this.#spans = isTraced ? new SpanView() : undefined
  }

  readonly see = (state: State, event: Event, into?: CommitReport): void => {
    this.#announcer.see(state, event, into?.announcements)
    const spans = this.#spans?.see(state, event)
    if (spans) into?.spans.push(...spans)
  }
}
