// Links are relative to the page's <base>, which is the console's root under any gateway.
import { shared } from './shared.js'

const ROOT = new URL(document.baseURI).pathname

export interface Place {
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

function read(): Place {
  return {
    parts: location.pathname.slice(ROOT.length).split('/').filter(Boolean).map(decode),
    query: new URLSearchParams(location.search),
  }
}

export const place = shared(read())

/** Set while leaving would lose what was typed. */
export const unsaved = { isThere: false }

export function navigate(href: string): void {
  const url = new URL(href, document.baseURI)
  const isNewPage = url.pathname !== location.pathname
  history.pushState(null, '', url)
  place.set(read())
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
  addEventListener('popstate', () => place.set(read()))
  addEventListener('beforeunload', (event) => unsaved.isThere && event.preventDefault())
  addEventListener('click', (event) => {
    const link = (event.target as Element).closest('a')
    const isPlain = !event.ctrlKey && !event.metaKey && !event.shiftKey && !event.altKey
    if (!link?.href.startsWith(document.baseURI) || !isPlain || event.defaultPrevented) return
    event.preventDefault()
    if (!unsaved.isThere || confirm('Leave this page, and lose what you typed?')) navigate(link.href)
  })
}
