// How the executions under a release have fared, kept as counters.
import type { Tally } from '../db/counters.js'
import type { Drawn, Release } from '../definitions/live.js'
import { roundCost } from '../models/usage.js'
import type { Figures } from './schema.js'

/** `key` is the id's, by `keyOf`. */
export const subjectOf = (key: string): string => `release/${key}`

export interface Ending {
  status: string
  wasRepaired?: boolean
  cost: number
}

/** What one commit of a root execution adds to each release that it ran under. */
export function talliesOfReleases(drawn: Drawn, isFirstCommit: boolean, ending?: Ending): Tally[] {
  const names = isFirstCommit ? ['started'] : []
  if (ending) names.push(ending.status)
  if (ending?.status === 'completed' && !ending.wasRepaired) names.push('first-try')
  return Object.entries(drawn).flatMap(([key, { releaseId, revision }]) =>
    names.map((name) => ({
      subject: subjectOf(key),
      name: `${releaseId}/${revision}/${name}`,
      count: 1,
      total: name === ending?.status ? ending.cost : 0,
    })),
  )
}

export function figuresOf({ releaseId, revision: released, canary }: Release, tallies: Tally[]): Figures[] {
  return (canary ? [released, canary.revision] : [released]).map((revision) => {
    const sum = (part: 'count' | 'total', ...names: string[]): number =>
      tallies
        .filter(({ name }) => names.some((each) => name === `${releaseId}/${revision}/${each}`))
        .reduce((total, tally) => total + tally[part], 0)
    const decided = sum('count', 'completed', 'failed') || 1
    const ended = ['completed', 'failed', 'cancelled']
    return {
      revision,
      executions: sum('count', 'started'),
      successRate: sum('count', 'completed') / decided,
      firstTryRate: sum('count', 'first-try') / decided,
      meanCost: roundCost(sum('total', ...ended) / (sum('count', ...ended) || 1)),
    }
  })
}
