import type { VNode } from 'preact'
import type { Execution } from '../../client/index.js'
import { count } from '../ui/format.js'

const MOST_SHOWN = 20

/** Links a source to its latest forks, so that nobody forks it again unawares. */
export function Forks({ of: { forks = [] } }: { of: Execution }): VNode | null {
  if (forks.length === 0) return null
  return (
    <p class="row">
      <span class="muted">Forked {forks.length === 1 ? 'once' : `${count(forks.length)} times`}, into</span>
      {forks.length > MOST_SHOWN && '…'}
      {forks.slice(-MOST_SHOWN).map((id) => (
        <a key={id} class="tag" href={`executions/${id}`} aria-label={`The fork ${id.slice(-6)}`}>
          {id.slice(-6)}
        </a>
      ))}
    </p>
  )
}
