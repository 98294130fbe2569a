// Runs what a button does, once for each press, and only as the user who is shown.
import { useEffect, useRef, useState } from 'preact/hooks'
import { randomId } from '../../client/ids.js'
import { ConnectionError } from '../../client/index.js'
import { isOnline } from './connection.js'
import { readDraft, writeDraft } from './drafts.js'
import { confirmIdentity } from './session.js'
import { shared } from './shared.js'

const DOUBLE_CLICK_MS = 500

/** Counts the actions that have succeeded, for what should be read again after any of them. */
export const actionsDone = shared(0)

/** Takes the place of a connection's error once the connection is back. */
export class Unconfirmed extends Error {
  override readonly message = 'The connection is back. That may not have arrived, so try it again.'
}

export interface Action {
  isBusy: boolean
  error?: Error
  run: (work: () => Promise<unknown>) => void
  /** Clears the error, for when its cause has been changed. */
  forget: () => void
}

let doubleClickTimer: ReturnType<typeof setTimeout> | undefined

/** The second click of a double one would land on whatever button has taken the place of the first. */
function ignoreSecondClick(): void {
  document.body.classList.add('just-clicked')
  clearTimeout(doubleClickTimer)
  doubleClickTimer = setTimeout(() => document.body.classList.remove('just-clicked'), DOUBLE_CLICK_MS)
}

export function useAction(): Action {
  const [state, setState] = useState<Pick<Action, 'isBusy' | 'error'>>({ isBusy: false })
  const isRunning = useRef(false)
  const isConnected = isOnline.use()
  useEffect(() => {
    if (isConnected && state.error instanceof ConnectionError) setState({ isBusy: false, error: new Unconfirmed() })
  }, [isConnected])

  async function run(work: () => Promise<unknown>): Promise<void> {
    isRunning.current = true
    ignoreSecondClick()
    setState({ isBusy: true })
    try {
      await confirmIdentity()
      await work()
      setState({ isBusy: false })
      actionsDone.set(actionsDone.get() + 1)
    } catch (error) {
      setState({ isBusy: false, error: error as Error })
    }
    isRunning.current = false
  }
  return {
    ...state,
    run: (work) => void (isRunning.current || run(work)),
    forget: () => setState((last) => (last.error ? { isBusy: false } : last)),
  }
}

/** A simple hash, since browsers withhold `crypto.subtle` from a page that came over plain HTTP. */
function fingerprintOf(text: string): string {
  let hash = 0
  for (let index = 0; index < text.length; index++) hash = (Math.imul(hash, 31) + text.charCodeAt(index)) | 0
  return `${text.length} ${hash}`
}

/** Sends a request with an idempotency key, which the same request keeps until it succeeds, even across a reload. */
export async function sendOnce<Request, Reply>(
  send: (request: Request, options: { idempotencyKey: string }) => Promise<Reply>,
  request: Request,
): Promise<Reply> {
  const name = `sent ${fingerprintOf(JSON.stringify(request))}`
  const idempotencyKey = readDraft<string>(name) ?? randomId('idem')
  writeDraft(name, idempotencyKey)
  const reply = await send(request, { idempotencyKey })
  writeDraft(name, undefined)
  return reply
}
