// Reads a cached answer into the step's own execution, so that nothing after its `prepare` depends on the store.
import { Fault } from '../../kernel/faults.js'
import type { Message } from '../../kernel/shapes.js'
import type { NodeOf } from '../../workflows/program.js'
import type { Recall } from '../core/recalling.js'
import type { CacheHit, Recalled } from '../core/stored.js'
import type { Preparation } from '../steps/step-type.js'
import { cacheKeyOf } from './key.js'

async function findHit(key: string, ttl: number, { memory, clock, stash }: Preparation): Promise<CacheHit | undefined> {
  const entry = await memory.cache.find(key, clock.now(), ttl)
  if (!entry) return undefined
  const { from, questions } = entry
  const found = await memory.values.readUnlessErased(from, [entry.result, entry.answer ?? null, ...entry.verdicts])
  if (!found) return undefined
  const [result, answer, ...verdicts] = found
  return {
    from,
    questions,
    result: stash.put(result),
    answer: entry.answer && stash.put(answer),
    verdicts: verdicts.map((verdict) => stash.put(verdict)),
  }
}

export async function recallAnswer(
  node: NodeOf<'prompt'>,
  messages: Message[],
  { mayHit }: NonNullable<Recall['cache']>,
  preparation: Preparation,
): Promise<Recalled['cache']> {
  const key = await cacheKeyOf(node, messages, preparation).catch((error: unknown) => {
    // A gate's template that cannot be rendered fails the step when the gate's turn comes, as it does with no cache.
    if (error instanceof Fault) return undefined
    throw error
  })
  if (key === undefined) return undefined
  return { key, hit: mayHit && node.cache ? await findHit(key, node.cache.ttl, preparation) : undefined }
}
