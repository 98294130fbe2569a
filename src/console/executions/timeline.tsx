import type { VNode } from 'preact'
import { markOf } from '../ui/basics.js'
import { duration } from '../ui/format.js'
import { elapsedOf } from './list.js'
import { appearanceOf, isOpen, stepHref, type StepsView } from './steps-view.js'
import { useTicking } from './ticking.js'

export function Timeline({ execution, steps, chosen }: StepsView): VNode {
  useTicking(!execution.endTime)
  const elapsedMs = elapsedOf(execution)
  const share = (milliseconds: number): string => `${Math.min((100 * milliseconds) / (elapsedMs || 1), 99)}%`
  return (
    <ol class="timeline">
      {steps.map(({ stepId }) => {
        const entry = execution.stepResults[stepId]
        const { status = 'pending', timestamp, duration: lastRead = 0 } = entry ?? {}
        // A step's timestamp is its end, or its start while it has none. A gate step is pending during its repairs.
        const isUnderWay = isOpen(status) || status === 'pending'
        const offset = Date.parse(timestamp ?? '') - (isUnderWay ? 0 : lastRead) - Date.parse(execution.startTime)
        const took = isUnderWay ? Math.max(elapsedMs - offset, 0) : lastRead
        const { mark, note = mark } = appearanceOf(entry)
        const [sign, tone] = markOf(mark)
        const hasBar = timestamp && !entry?.copied && !entry?.edited
        return (
          <li key={stepId}>
            <a href={stepHref(execution, stepId, 'timeline')} class={tone} aria-current={stepId === chosen}>
              <span class="clipped">
                <span role="img" aria-label={note}>
                  {sign}
                </span>{' '}
                {stepId}
                {mark !== 'completed' && (
                  <small class="remark clipped" aria-hidden="true">
                    {note}
                  </small>
                )}
              </span>
              <span class="track">{hasBar && <i style={{ left: share(offset), width: share(took) }} />}</span>
              <small>{hasBar && duration(took)}</small>
            </a>
          </li>
        )
      })}
    </ol>
  )
}
