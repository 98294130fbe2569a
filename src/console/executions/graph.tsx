import type { VNode } from 'preact'
import { useMemo } from 'preact/hooks'
import { markOf } from '../ui/basics.js'
import { BOX, draw } from './layout.js'
import { appearanceOf, stepHref, type StepsView } from './steps-view.js'
import { Zoom } from './zoom.js'

export function StepGraph({ execution, steps, chosen }: StepsView): VNode {
  const { width, height, centres, edges } = useMemo(() => draw(steps), [steps])
  return (
    <Zoom width={width} height={height} chosen={chosen}>
      <div style={{ width: `${width}px`, height: `${height}px` }}>
        <svg width={width} height={height} aria-hidden="true">
          <path d={edges} />
        </svg>
        {steps.map(({ stepId, type, finally: isFinal }) => {
          const { x = 0, y = 0 } = centres.get(stepId) ?? {}
          const { attempts = 0 } = execution.stepResults[stepId] ?? {}
          const { mark, note } = appearanceOf(execution.stepResults[stepId])
          const [sign, tone] = markOf(mark)
          return (
            <a
              key={stepId}
              href={stepHref(execution, stepId)}
              class={`node ${tone}`}
              aria-current={stepId === chosen}
              style={{ left: `${x - BOX.width / 2}px`, top: `${y - BOX.height / 2}px` }}
            >
              <span aria-hidden="true">{sign}</span>
              <strong title={stepId}>{stepId}</strong>
              <small>
                {note ?? `${isFinal ? 'finally' : type} · ${mark}`}
                {mark !== 'held' && attempts > 1 && ` · ×${attempts}`}
              </small>
            </a>
          )
        })}
      </div>
    </Zoom>
  )
}
