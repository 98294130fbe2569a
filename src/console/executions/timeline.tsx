import type { VNode } from 'preact'
import { markOf } from '../ui/basics.js'
import { duration } from '../ui/format.js'
import { elapsedOf } from './list.js'
import { hrefOf, isOpen, type StepsView, whyHeld } from './steps-view.js'

export function Timeline({ execution, steps, chosen }: StepsView): VNode {
  const share = (milliseconds: number): string => `${Math.min((100 * milliseconds) / (elapsedOf(execution) || 1), 99)}%`
  return (
    <ol class="timeline">
      {steps.map(({ stepId }) => {
        const { status = 'pending', timestamp, duration: took = 0 } = execution.stepResults[stepId] ?? {}
        // A step's timestamp is its end, or its start while it has none.
        const offset = Date.parse(timestamp ?? '') - (isOpen(status) ? 0 : took) - Date.parse(execution.startTime)
        const held = whyHeld(execution.stepResults[stepId])
        const [sign, tone] = markOf(held ? 'held' : status)
        return (
          <li key={stepId}>
            <a href={hrefOf(execution, stepId, 'timeline')} class={tone} aria-current={stepId === chosen}>
              <span class="clipped">
                <span role="img" aria-label={held ?? status}>
                  {sign}
                </span>{' '}
                {stepId}
              </span>
              <span class="track">{timestamp && <i style={{ left: share(offset), width: share(took) }} />}</span>
              <small title={held}>{timestamp && !isOpen(status) ? duration(took) : held ? 'held' : status}</small>
            </a>
          </li>
        )
      })}
    </ol>
  )
}
