// Links are relative to the page's <base>, which is the console's root under any gateway.
import { shared } from './shared.js'

const ROOT = new URL(document.baseURI).pathname

export interface Route {
  parts: string[]
  query: URLSearchParams
}

function decode(part: string): string {
  try {
    return decodeURIComponent(part)
  } catch {
    return part
  }
}

function read(): Route {
  return {
    parts: location.pathname.slice(ROOT.length).split('/').filter(Boolean).map(decode),
    query: new URLSearchParams(location.search),
  }
}

export const route = shared(read())

const RESTORE_WITHIN_MS = 5000

/** Scroll positions, by the number of their entry in the tab's history. */
const scrollPositions = new Map<number, number>()
const entryOfHistory = (): number => (history.state as number | null) ?? 0
let entry = entryOfHistory()
let restoring = new AbortController()

/** A page is empty until its data has come, so the position is set again as it grows, until the reader moves. */
function restoreScroll(top: number): void {
  restoring = new AbortController()
  const signal = AbortSignal.any([restoring.signal, AbortSignal.timeout(RESTORE_WITHIN_MS)])
  const observer = new ResizeObserver(() => scrollTo(0, top))
  observer.observe(document.body)
  signal.addEventListener('abort', () => observer.disconnect())
  for (const type of ['wheel', 'pointerdown', 'keydown']) addEventListener(type, () => restoring.abort(), { signal })
}

function leaveEntry(): void {
  restoring.abort()
  scrollPositions.set(entry, scrollY)
}

/** With `replace`, Back does not return to the page that is left. */
export function navigate(href: string, { replace = false } = {}): void {
  const url = new URL(href, document.baseURI)
  const isNewPage = url.pathname !== location.pathname
  leaveEntry()
  entry = Math.max(Date.now(), entry + 1)
  history[replace ? 'replaceState' : 'pushState'](entry, '', url)
  route.set(read())
  if (!isNewPage) return
  scrollTo(0, 0)
  document.querySelector('main')?.focus({ preventScroll: true })
}

/** This page's address, with other values in its query. */
export function withQuery(changes: Record<string, string | number | undefined>): string {
  const query = new URLSearchParams(location.search)
  for (const [name, value] of Object.entries(changes)) {
    if (value === undefined || value === '') query.delete(name)
    else query.set(name, String(value))
  }
  return query.size > 0 ? `${location.pathname}?${query.toString()}` : location.pathname
}

export function followLinks(): void {
  history.scrollRestoration = 'manual'
  addEventListener('popstate', () => {
    leaveEntry()
    entry = entryOfHistory()
    route.set(read())
    restoreScroll(scrollPositions.get(entry) ?? 0)
  })
  addEventListener('click', (event) => {
    const link = (event.target as Element).closest('a')
    const isPlain = !event.ctrlKey && !event.metaKey && !event.shiftKey && !event.altKey
    if (!link?.href.startsWith(document.baseURI) || !isPlain || event.defaultPrevented) return
    event.preventDefault()
    navigate(link.href)
  })
}
