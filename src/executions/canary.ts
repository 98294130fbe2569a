// Puts a root execution on one side of each canary that it meets.
import { randomUUID } from 'node:crypto'
import { type Choose, Draw, type RevisionPointers } from '../definitions/live.js'
import { ServiceError } from '../kernel/errors.js'
import { digest } from '../kernel/ids.js'
import type { Setup } from './core/stored.js'

/**
 * The `concurrency` key comes from a linked workflow, which a canary may itself replace. So without a `releaseKey`
 * the released revisions are prepared first, and all is prepared again only if one of them has a canary.
 */
export async function prepareDrawn<Prepared extends { setup: Setup }>(
  releaseKey: string | undefined,
  prepare: (choose: Choose) => Promise<Prepared>,
  concurrencyKeyOf: (prepared: Prepared) => Promise<string | undefined>,
): Promise<Prepared> {
  let draw = new Draw(releaseKey === undefined ? undefined : digest(releaseKey))
  let prepared = await prepare(draw.choose)
  if (draw.hasMetCanary && releaseKey === undefined) {
    draw = new Draw(digest((await concurrencyKeyOf(prepared)) ?? randomUUID()))
    prepared = await prepare(draw.choose)
  }
  if (draw.key !== undefined) prepared.setup.releaseKey = draw.key
  if (draw.drawn) prepared.setup.releases = draw.drawn
  return prepared
}

/** The revision that some executions get, on the side that `prefersCanary` names unless the share leaves it none. */
function revisionOn({ newest, release }: RevisionPointers, prefersCanary: boolean): number {
  if (!release?.canary) return release?.revision ?? newest
  const { revision, share } = release.canary
  return (prefersCanary ? share > 0 : share >= 1) ? revision : release.revision
}

/** The root's definition depends on at most two draws: a prompt's, and that of the workflow which is run. */
const EVERY_SIDE = [false, true].flatMap((ofPrompt) =>
  [false, true].map(
    (ofWorkflow): Choose =>
      (standing, kind) =>
        revisionOn(standing, kind === 'prompt' ? ofPrompt : ofWorkflow),
  ),
)

/** What `look` finds of the root's definition on each side that an execution may get. A `releaseKey` leaves only one. */
export async function onEachSide<Found>(
  releaseKey: string | undefined,
  look: (choose: Choose) => Promise<Found>,
): Promise<Found[]> {
  const draw = new Draw(releaseKey === undefined ? undefined : digest(releaseKey))
  const found = [await look(draw.choose)]
  if (!draw.hasMetCanary || releaseKey !== undefined) return found
  const sides = await Promise.allSettled(EVERY_SIDE.map(look))
  return sides.flatMap((side) => {
    if (side.status === 'fulfilled') return [side.value]
    // A side that refuses the inputs starts no execution.
    if (side.reason instanceof ServiceError && side.reason.code === 'VALIDATION_FAILED') return []
    throw side.reason
  })
}

/** A fork stays on its source's side, and gets what its plan said. */
export function chooseForFork({ releaseKey, queue }: Setup, sourceId: string): Choose {
  return new Draw(releaseKey ?? digest(queue?.key ?? sourceId)).choose
}
