// How the events of one commit are written in a row of the log. Every later release must read this as it is.
//
// A row is one JSON list. A number is the time, and a string that is empty or starts with `/` the path, of the events
// that follow it. Any other string is an event, by its type, and an object holds the other fields of the event before it:
//   [1767225600000, "/a", "step.started", "work.ordered", { "work": { "kind": "prepare" } }]
// Most events share their time and path with the one before, so this is under half the size of a list of objects.
import type { JsonObject } from '../kernel/json.js'
import type { Event, Setup } from './core/stored.js'

type Entry = number | string | JsonObject

function detailsOf(event: JsonObject): JsonObject | undefined {
  let details: JsonObject | undefined
  for (const key in event)
    if (key !== 'type' && key !== 'path' && key !== 'at' && event[key] !== undefined) (details ??= {})[key] = event[key]
  return details
}

export function toRow(events: Event[]): string {
  const entries: Entry[] = []
  let lastAt: number | undefined
  let lastPath: string | undefined
  for (const event of events) {
    const { at, path, type } = event
    if (at !== lastAt) entries.push((lastAt = at))
    if (path !== lastPath) entries.push((lastPath = path))
    entries.push(type)
    const details = detailsOf(event as object as JsonObject)
    if (details) entries.push(details)
  }
  return JSON.stringify(entries)
}

export function fromRow(row: string): Event[] {
  const events: object[] = []
  let [at, path] = [0, '']
  for (const entry of JSON.parse(row) as Entry[]) {
    if (typeof entry === 'number') at = entry
    else if (typeof entry === 'object') Object.assign(events.at(-1) ?? {}, entry)
    else if (entry === '' || entry.startsWith('/')) path = entry
    else events.push({ type: entry, path, at })
  }
  return events as Event[]
}

/** `events` are the first of a log. */
export function setupIn([first]: Event[]): Setup | undefined {
  return first?.type === 'execution.started' ? first.setup : undefined
}
