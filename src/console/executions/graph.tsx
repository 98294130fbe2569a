import type { VNode } from 'preact'
import { useEffect, useMemo, useRef } from 'preact/hooks'
import { markOf } from '../ui/basics.js'
import { BOX, draw } from './layout.js'
import { hrefOf, lookOf, type StepsView } from './steps-view.js'

export function StepGraph({ execution, steps, chosen }: StepsView): VNode {
  const { width, height, centres, edges } = useMemo(() => draw(steps), [steps])
  const frame = useRef<HTMLDivElement>(null)
  // Within the frame alone: `scrollIntoView` would move the page too.
  useEffect(() => {
    const box = frame.current
    const [inner, outer] = [
      box?.querySelector('[aria-current=true]')?.getBoundingClientRect(),
      box?.getBoundingClientRect(),
    ]
    if (!inner || !outer) return
    if (inner.top < outer.top || inner.bottom > outer.bottom)
      box?.scrollBy(0, inner.top - outer.top - (outer.height - inner.height) / 2)
    if (inner.left < outer.left || inner.right > outer.right)
      box?.scrollBy(inner.left - outer.left - (outer.width - inner.width) / 2, 0)
  }, [chosen])
  return (
    <div class="graph" ref={frame}>
      <div style={{ width: `${width}px`, height: `${height}px` }}>
        <svg width={width} height={height} aria-hidden="true">
          <path d={edges} />
        </svg>
        {steps.map(({ stepId, type }) => {
          const { x = 0, y = 0 } = centres.get(stepId) ?? {}
          const { attempts = 0 } = execution.stepResults[stepId] ?? {}
          const { mark, note } = lookOf(execution.stepResults[stepId])
          const [sign, tone] = markOf(mark)
          return (
            <a
              key={stepId}
              href={hrefOf(execution, stepId)}
              class={`node ${tone}`}
              aria-current={stepId === chosen}
              style={{ left: `${x - BOX.width / 2}px`, top: `${y - BOX.height / 2}px` }}
            >
              <span aria-hidden="true">{sign}</span>
              <strong title={stepId}>{stepId}</strong>
              <small>
                {note ?? `${type} · ${mark}`}
                {mark !== 'held' && attempts > 1 && ` · ×${attempts}`}
              </small>
            </a>
          )
        })}
      </div>
    </div>
  )
}
