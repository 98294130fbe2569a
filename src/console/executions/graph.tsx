import type { VNode } from 'preact'
import { useEffect, useMemo, useRef } from 'preact/hooks'
import { markOf } from '../ui/basics.js'
import { BOX, draw } from './layout.js'
import { hrefOf, type StepsView } from './steps-view.js'

export function StepGraph({ execution, steps, chosen }: StepsView): VNode {
  const { width, height, centres, edges } = useMemo(() => draw(steps), [steps])
  const frame = useRef<HTMLDivElement>(null)
  useEffect(() => {
    const [centre, box] = [centres.get(chosen ?? ''), frame.current]
    if (!centre || !box) return
    if (centre.y < box.scrollTop || centre.y > box.scrollTop + box.clientHeight - BOX.height)
      box.scrollTop = centre.y - box.clientHeight / 2
    if (centre.x < box.scrollLeft || centre.x > box.scrollLeft + box.clientWidth - BOX.width)
      box.scrollLeft = centre.x - box.clientWidth / 2
  }, [chosen])
  return (
    <div class="graph" ref={frame}>
      <div style={{ width: `${width}px`, height: `${height}px` }}>
        <svg width={width} height={height} aria-hidden="true">
          <path d={edges} />
        </svg>
        {steps.map(({ stepId, type }) => {
          const { x = 0, y = 0 } = centres.get(stepId) ?? {}
          const { status = 'pending', attempts = 0 } = execution.stepResults[stepId] ?? {}
          const [sign, tone] = markOf(status)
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
                {type} · {status}
                {attempts > 1 && ` · ×${attempts}`}
              </small>
            </a>
          )
        })}
      </div>
    </div>
  )
}
