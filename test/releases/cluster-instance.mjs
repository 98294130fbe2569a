// An instance whose clock stands still at the given time. It is a process of its own, since Temporal's runtime is one
// for each process, and may outlive a worker that was stopped in the middle of a call.
import { createApp } from '#src/app.js'
import { loadConfiguration } from '#src/configuration/load.js'

const [configPath, now] = [process.argv[2], Number(process.argv[3])]
const clock = {
  now: () => now,
  // Its timers still run, or the sweep for executions without a workflow would come only once.
  at(time, callback) {
    const timer = setTimeout(() => callback(), Math.min(time - now, 2 ** 31 - 1))
    return () => clearTimeout(timer)
  },
}
const app = await createApp(loadConfiguration(configPath, {}), { clock })
console.log(`Listening at ${await app.listen()}`)
