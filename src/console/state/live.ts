import { useEffect, useRef, useState } from 'preact/hooks'
import type { Output } from '../../client/index.js'
import { isOnline } from './connection.js'
import { client } from './session.js'
import { shared } from './shared.js'

type Event = Output<'listEvents'> & { text?: string }

const LONGEST_LIVE_TEXT = 20_000

/** A hidden tab holds no stream: over HTTP/1.1 a browser opens only six connections to a host, for all its tabs. */
const isInView = shared(!document.hidden)
document.addEventListener('visibilitychange', () => isInView.set(!document.hidden))

/** Follows an execution, if there is one to follow. Gives the text that is arriving, by path. */
export function useEvents(
  executionId: string | undefined,
  onEvent: (event: Event) => void,
): ReadonlyMap<string, string> {
  const [texts, setTexts] = useState(new Map<string, string>())
  const listener = useRef(onEvent)
  listener.current = onEvent
  const isConnected = isOnline.use()
  const followed = isInView.use() ? executionId : undefined
  useEffect(() => {
    const stopping = new AbortController()
    const arriving = new Map<string, string>()
    // Text is not stored, so only a step that started after the page came is heard from its first word.
    const seenFromStart = new Set<string>()
    let frame = 0
    function take(event: Event, isNew: boolean): void {
      const { type, path = '', text = '' } = event
      if (type === 'step.delta') {
        const before = arriving.get(path) ?? (seenFromStart.has(path) ? '' : '… ')
        arriving.set(path, (before + text).slice(-LONGEST_LIVE_TEXT))
      } else {
        listener.current(event)
        if (isNew) seenFromStart.add(path)
        if (!arriving.delete(path)) return
      }
      cancelAnimationFrame(frame)
      frame = requestAnimationFrame(() => setTexts(new Map(arriving)))
    }
    async function follow(id: string): Promise<void> {
      const { signal } = stopping
      const { total } = (await client.listEvents({ executionId: id, per_page: 1 }, { signal })).pagination
      for await (const event of client.stream.listEvents({ executionId: id }, { signal }))
        take(event, (event.sequence ?? 0) > total)
    }
    // A stream's error is ignored, since the page's other requests meet and report the same one.
    if (followed && isConnected) follow(followed).catch(() => {})
    return () => {
      stopping.abort()
      cancelAnimationFrame(frame)
      setTexts(new Map())
    }
  }, [followed, isConnected])
  return texts
}
