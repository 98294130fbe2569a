import { useEffect, useRef, useState } from 'preact/hooks'
import { isOnline } from './session.js'

export interface Query<Value> {
  value?: Value
  error?: Error
  /** Loads it again, and meanwhile keeps what is shown. */
  refresh: () => void
}

/** A refresh that is asked for during a load runs once after it, so a busy execution costs one request at a time. */
export function useQuery<Value>(load: () => Promise<Value>, keys: unknown[], refreshEveryMs?: number): Query<Value> {
  const key = JSON.stringify(keys)
  const [outcome, setOutcome] = useState<{ key: string; value?: Value; error?: Error }>()
  const refresh = useRef(() => {})
  const isConnected = isOnline.use()
  useEffect(() => {
    const state = { isCurrent: true, isLoading: false, isStale: false }
    async function run(): Promise<void> {
      state.isStale = state.isLoading
      if (state.isLoading || !state.isCurrent) return
      state.isLoading = true
      const startedAt = performance.now()
      const next = await load().then(
        (value) => ({ value }),
        (error: Error) => ({ error }),
      )
      if (state.isCurrent) setOutcome((last) => ({ key, value: last?.key === key ? last.value : undefined, ...next }))
      // A rest as long as the load, so that the page and the service both keep time for other things.
      await new Promise((resolve) => setTimeout(resolve, Math.max(performance.now() - startedAt, 100)))
      state.isLoading = false
      if (state.isStale) await run()
    }
    refresh.current = () => void run()
    if (isConnected) void run()
    const timer = refreshEveryMs && setInterval(() => document.hidden || void run(), refreshEveryMs)
    return () => {
      state.isCurrent = false
      clearInterval(timer)
    }
  }, [key, isConnected])
  return { ...(outcome?.key === key && outcome), refresh: () => refresh.current() }
}

export interface Action {
  isBusy: boolean
  error?: Error
  run: (work: () => Promise<unknown>) => void
}

export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, 'run'>>({ isBusy: false })
  async function run(work: () => Promise<unknown>): Promise<void> {
    setState({ isBusy: true })
    try {
      await work()
      setState({ isBusy: false })
    } catch (error) {
      setState({ isBusy: false, error: error as Error })
    }
  }
  return { ...state, run: (work) => void (state.isBusy || run(work)) }
}
