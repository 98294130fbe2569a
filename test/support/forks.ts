// What the tests of forks share.
import type { Execution } from '#src/executions/schema.js'
import { type Api, dataOf, type Json } from './api.js'
import type { Actor, Cue } from './world.js'

/** Stores a new revision of the source's workflow, and forks with it. */
export async function forkWith(
  api: Api,
  { workflowId: id, executionId }: Execution,
  definition: Json,
): Promise<Execution> {
  dataOf(
    await api.send('PUT', `/workflows/${id}`, { definition: { id, retryPolicy: { retryDelay: 0 }, ...definition } }),
  )
  return api.steer(executionId, 'fork', { useLatest: true })
}

/** A route that refuses the first call whose body has this `to`. */
export function refusingOnce(to: string): Cue {
  let hasRefused = false
  return ({ body }) => {
    if (hasRefused || body.to !== to) return { json: body }
    hasRefused = true
    return { status: 400 }
  }
}

/** For each call, its `to` and the number of the first call that had its idempotency key. */
export function keysBy({ visits }: Actor): string[] {
  const keys = visits.map(({ headers }) => headers['idempotency-key'])
  return visits.map(({ body }, index) => `${String(body.to)} ${keys.indexOf(keys[index])}`)
}
