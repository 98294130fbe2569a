import { decide } from './decide.js'
import { evolve } from './evolve.js'
import type { Input } from './inputs.js'
import { type Command, pending } from './pending.js'
import type { State } from './state.js'
import type { Event, Path } from './stored.js'

export interface Advance {
  events: Event[]
  /** What the runs that the events touched now wait for. */
  commands: Command[]
}

/** Takes `state` past one input, in place. `observe` sees each event with the state that it has just made. */
export function advance(state: State, input: Input, observe?: (event: Event) => void): Advance {
  const events: Event[] = []
  const touched = new Set<Path>()
  for (const event of decide(state, input)) {
    evolve(state, event)
    observe?.(event)
    events.push(event)
    touched.add(event.path)
  }
  // The queue's news is about a command that is under way, which must not be launched again.
  return { events, commands: input.type === 'queue' ? [] : pending(state, touched).commands }
}
