import { time } from '../figures.mjs'
import { checked, GRAPHS } from '../graphs.mjs'

/** A peer runs in a process of its own, and times itself when it is asked to take a turn. */
export function serveTurns(build) {
  const runners = Object.fromEntries(
    Object.entries(GRAPHS).map(([name, layers]) => [name, checked(layers, build(name, layers))]),
  )
  process.on(
    'message',
    ({ graph, rounds, inFlight }) => void time(rounds, inFlight, runners[graph]).then((result) => process.send(result)),
  )
  process.on('disconnect', () => process.exit())
  process.send('ready')
}
