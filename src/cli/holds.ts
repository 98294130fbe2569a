// Finds out which steps are held. A hold begins and ends without an event, so this has to ask.
import { setTimeout as sleep } from 'node:timers/promises'
import type { Client } from '../client/index.js'
import { AWAITED } from '../kernel/hold-wording.js'

const LOOK_EVERY_MS = 1000
/** The rest after a look is at least this many times the look, so that a large execution is asked less often. */
const REST_FACTOR = 10
const ITEMS_PER_PAGE = 200

/** By path, what each held step or item waits for. */
async function holdsOf(client: Client, executionId: string, signal: AbortSignal): Promise<Map<string, string>> {
  const { stepResults } = (await client.getExecution({ executionId }, { signal })).data
  const running = Object.entries(stepResults).flatMap(([path, step]) =>
    step.status === 'running' ? { path, ...step } : [],
  )
  if (running.length === 0) return new Map()
  const itemsOn = (page: number) => client.listLoopItems({ executionId, page, per_page: ITEMS_PER_PAGE }, { signal })
  // Items are listed as they began, so those under way are on the last pages.
  const first = await itemsOn(1)
  const last = Math.max(Math.ceil(first.pagination.total / ITEMS_PER_PAGE), 1)
  const pages = await Promise.all([last - 1, last].filter((page) => page > 1).map(itemsOn))
  const parts = [...running, ...[first, ...pages].flatMap(({ data }) => data)]
  return new Map(parts.flatMap(({ path, waitingFor }) => (waitingFor ? [[path, AWAITED[waitingFor]]] : [])))
}

/** Yields a step or an item each time it is found held for a new reason, until `signal` is aborted. */
export async function* watchHolds(
  client: Client,
  executionId: string,
  signal: AbortSignal,
): AsyncGenerator<{ path: string; awaited: string }> {
  let known = new Map<string, string>()
  for (let tookMs = 0; ;) {
    await sleep(Math.max(LOOK_EVERY_MS, tookMs * REST_FACTOR), undefined, { signal })
    const startedAt = performance.now()
    // The command learns of a lost service by its own requests.
    const holds = await holdsOf(client, executionId, signal).catch(() => undefined)
    tookMs = holds ? performance.now() - startedAt : 0
    for (const [path, awaited] of holds ?? []) if (known.get(path) !== awaited) yield { path, awaited }
    known = holds ?? known
  }
}
