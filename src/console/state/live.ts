import { useEffect, useRef, useState } from 'preact/hooks'
import type { Output } from '../../client/index.js'
import { client } from './session.js'

type Event = Output<'listEvents'> & { text?: string }

const LONGEST_LIVE_TEXT = 20_000

/** Follows an execution, if there is one to follow. Gives the text that is arriving, by path. */
export function useEvents(
  executionId: string | undefined,
  onEvent: (event: Event) => void,
): ReadonlyMap<string, string> {
  const [texts, setTexts] = useState(new Map<string, string>())
  const listener = useRef(onEvent)
  listener.current = onEvent
  useEffect(() => {
    const stopping = new AbortController()
    const arriving = new Map<string, string>()
    let frame = 0
    function take(event: Event): void {
      const { type, path = '', text = '' } = event
      if (type === 'step.delta') arriving.set(path, ((arriving.get(path) ?? '') + text).slice(-LONGEST_LIVE_TEXT))
      else listener.current(event)
      if (type !== 'step.delta' && !arriving.delete(path)) return
      cancelAnimationFrame(frame)
      frame = requestAnimationFrame(() => setTexts(new Map(arriving)))
    }
    async function follow(id: string): Promise<void> {
      for await (const event of client.stream.listEvents({ executionId: id }, { signal: stopping.signal })) take(event)
    }
    // The stream reconnects by itself. What ends it, the page's own requests report.
    if (executionId) follow(executionId).catch(() => {})
    return () => {
      stopping.abort()
      cancelAnimationFrame(frame)
      setTexts(new Map())
    }
  }, [executionId])
  return texts
}
