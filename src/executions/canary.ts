// Puts a root execution on one side of each canary that it meets.
import { randomUUID } from 'node:crypto'
import { type Choose, Draw } from '../definitions/live.js'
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

/** A fork stays on its source's side, and gets what its plan said. */
export function chooseForFork({ releaseKey, queue }: Setup, sourceId: string): Choose {
  return new Draw(releaseKey ?? digest(queue?.key ?? sourceId)).choose
}
