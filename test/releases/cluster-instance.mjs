// An instance whose clock stands still at the given time. It is a process of its own, since Temporal's runtime is one
// for each process, and may outlive a worker that was stopped in the middle of a call.
import { createApp } from '#src/app.js'
import { loadConfiguration } from '#src/configuration/load.js'

const [configPath, now] = [process.argv[2], Number(process.argv[3])]
const clock = {
  now: () => now,
  at(time, callback) {
    const due = time <= now ? setImmediate(() => callback()) : undefined
    return () => clearImmediate(due)
  },
}
const app = await createApp(loadConfiguration(configPath, {}), { clock })
console.log(`Listening at ${await app.listen()}`)
