// A frame that fits a drawing into its panel, and zooms it.
import type { VNode } from 'preact'
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks'
import type { WithChildren } from '../ui/basics.js'

/** The frame's padding on both sides, and its share of the window's height, as in drawings.css. */
const [PADDING, HEIGHT_SHARE] = [40, 0.68]
const [STEP, LARGEST] = [1.5, 2]

/** Scrolls the frame to the chosen step. `scrollIntoView` would move the page too. */
function revealChosen(frame: HTMLElement | null): void {
  const inner = frame?.querySelector('[aria-current=true]')?.getBoundingClientRect()
  if (!frame || !inner) return
  const outer = frame.getBoundingClientRect()
  if (inner.top < outer.top || inner.bottom > outer.bottom)
    frame.scrollBy(0, inner.top - outer.top - (outer.height - inner.height) / 2)
  if (inner.left < outer.left || inner.right > outer.right)
    frame.scrollBy(inner.left - outer.left - (outer.width - inner.width) / 2, 0)
}

interface Props extends WithChildren {
  width: number
  height: number
  /** When it changes, what is marked as current is scrolled into view. */
  chosen?: string
}

export function Zoom({ width, height, chosen, children }: Props): VNode {
  const frame = useRef<HTMLDivElement>(null)
  const [fitted, setFitted] = useState(1)
  const [zoomed, setZoomed] = useState<number>()
  const scale = Math.max(zoomed ?? fitted, fitted)
  /** The middle of the view before a zoom, as shares of the drawing. A fitted one goes to the chosen step instead. */
  const middle = useRef<{ x: number; y: number }>(undefined)

  useLayoutEffect(() => {
    const box = frame.current
    if (!box) return undefined
    const fit = (): void =>
      setFitted(
        Math.min(1, (box.offsetWidth - PADDING - 1) / width, (innerHeight * HEIGHT_SHARE - PADDING - 1) / height),
      )
    fit()
    const observer = new ResizeObserver(fit)
    observer.observe(box)
    addEventListener('resize', fit)
    return () => {
      observer.disconnect()
      removeEventListener('resize', fit)
    }
  }, [width, height])
  useEffect(() => revealChosen(frame.current), [chosen])
  useLayoutEffect(() => {
    const [box, was] = [frame.current, middle.current]
    if (!box || !was) return revealChosen(box)
    box.scrollTo(was.x * box.scrollWidth - box.clientWidth / 2, was.y * box.scrollHeight - box.clientHeight / 2)
  }, [zoomed])

  function zoomBy(factor: number): void {
    const box = frame.current
    const isWhole = !box || (box.scrollWidth <= box.clientWidth && box.scrollHeight <= box.clientHeight)
    middle.current = isWhole
      ? undefined
      : {
          x: (box.scrollLeft + box.clientWidth / 2) / box.scrollWidth,
          y: (box.scrollTop + box.clientHeight / 2) / box.scrollHeight,
        }
    setZoomed(scale * factor > fitted ? Math.min(scale * factor, LARGEST) : undefined)
  }
  function onKeyDown(event: KeyboardEvent): void {
    const factor = { '+': STEP, '=': STEP, '-': 1 / STEP, '0': 0 }[event.key]
    if (factor === undefined || event.ctrlKey || event.metaKey || event.altKey) return
    event.preventDefault()
    zoomBy(factor)
  }
  /** A pinch on a touchpad arrives as a wheel with Ctrl. */
  function onWheel(event: WheelEvent): void {
    if (!event.ctrlKey) return
    event.preventDefault()
    zoomBy(Math.exp(-event.deltaY / 300))
  }
  return (
    <div class="zoom" onKeyDown={onKeyDown}>
      <div class="graph" ref={frame} tabIndex={0} role="group" aria-label="The graph" onWheel={onWheel}>
        <div style={{ width: `${width * scale}px`, height: `${height * scale}px` }}>
          <div style={{ width: `${width}px`, transform: `scale(${scale})` }}>{children}</div>
        </div>
      </div>
      <div class="row">
        <output class="muted">{Math.round(scale * 100)}%</output>
        <button aria-label="Zoom out" aria-keyshortcuts="-" title="Zoom out (-)" onClick={() => zoomBy(1 / STEP)}>
          −
        </button>
        <button aria-label="Zoom in" aria-keyshortcuts="Plus" title="Zoom in (+)" onClick={() => zoomBy(STEP)}>
          +
        </button>
        <button aria-keyshortcuts="0" title="Fit the panel (0)" onClick={() => zoomBy(0)}>
          Fit
        </button>
      </div>
    </div>
  )
}
