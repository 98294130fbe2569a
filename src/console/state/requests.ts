// Reading from the service. actions.ts has the changes.
import { useEffect, useRef, useState } from 'preact/hooks'
import { ConnectionError, StepgateError } from '../../client/index.js'
import { isOnline, isRateLimited } from './connection.js'

const RETRY_AFTER_MS = 3000

export interface Query<Value> {
  value?: Value
  error?: Error
  /** Loads it again, and meanwhile keeps what is shown. */
  refresh: () => void
}

export const hasStatus = (error: unknown, ...statuses: number[]): boolean =>
  error instanceof StepgateError && statuses.includes(error.status)

/** A lost connection or a rate limit. The frame reports it once for the whole page, and the query retries by itself. */
export const isTransient = (error: unknown): boolean => error instanceof ConnectionError || hasStatus(error, 429)

/** What was shown has been erased, or is no longer the caller's to see. */
const isGone = (error: unknown): boolean => hasStatus(error, 403, 404)

/**
 * A refresh that is asked for during a load runs once after it, so a busy execution costs one request at a time.
 * The value can change at any time, so a form must keep what it began from in its draft.
 */
export function useQuery<Value>(load: () => Promise<Value>, keys: unknown[], refreshEveryMs?: number): Query<Value> {
  const key = JSON.stringify(keys)
  const [outcome, setOutcome] = useState<{ key: string; value?: Value; error?: Error }>()
  const refresh = useRef(() => {})
  const latestLoad = useRef(load)
  latestLoad.current = load
  const isConnected = isOnline.use()
  useEffect(() => {
    const state = { isCurrent: true, isLoading: false, isStale: false, hasFailed: false }
    async function run(): Promise<void> {
      state.isStale = state.isLoading
      if (state.isLoading || !state.isCurrent) return
      state.isLoading = true
      const startedAt = performance.now()
      const next: { value?: Value; error?: Error } = await latestLoad.current().then(
        (value) => ({ value }),
        (error: Error) => ({ error }),
      )
      const { error } = next
      state.hasFailed = isTransient(error) || (error instanceof StepgateError && error.retryable)
      if (state.isCurrent)
        setOutcome((last) => ({ key, value: last?.key === key && !isGone(error) ? last.value : undefined, ...next }))
      // The pause is as long as the load took, so that refreshes never keep the page or the service busy.
      await pause(Math.min(Math.max(performance.now() - startedAt, 100), RETRY_AFTER_MS))
      state.isLoading = false
      if (state.isStale) await run()
    }
    refresh.current = () => void run()
    if (isConnected) void run()
    const retrying = setInterval(() => state.hasFailed && mayPoll() && void run(), RETRY_AFTER_MS)
    return () => {
      state.isCurrent = false
      clearInterval(retrying)
    }
  }, [key, isConnected])

  useEffect(() => {
    if (!refreshEveryMs) return undefined
    const poll = (): void => (mayPoll() ? refresh.current() : undefined)
    const timer = setInterval(poll, refreshEveryMs)
    document.addEventListener('visibilitychange', poll)
    return () => {
      clearInterval(timer)
      document.removeEventListener('visibilitychange', poll)
    }
  }, [refreshEveryMs])
  return { ...(outcome?.key === key && outcome), refresh: () => refresh.current() }
}

const mayPoll = (): boolean => !document.hidden && isOnline.get() && !isRateLimited.get()
const pause = (delayMs: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, delayMs))
