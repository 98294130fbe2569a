import { setTimeout as sleep } from 'node:timers/promises'

const PAUSE_MS = 500

/** For a write that must outlast an outage of the database. It rejects only when `signal` aborts. */
export async function keepTrying(write: () => Promise<unknown>, signal: AbortSignal): Promise<void> {
  for (;;) {
    signal.throwIfAborted()
    try {
      await write()
      return
    } catch {
      await sleep(PAUSE_MS, undefined, { signal })
    }
  }
}
