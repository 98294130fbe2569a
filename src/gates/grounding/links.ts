export const LINK = /(?:https?:\/\/|\bwww\.)(?:[^\s<>"`()[\]|\\“”«»。，、）」]|\([^\s<>()]{0,200}\)){1,4000}/gi
const CLOSING_SIGNS = ".,;:!?'’*_…"

export interface Link {
  text: string
  index: number
  /** The same for addresses that differ only in scheme, "www.", the host's case or a closing slash. */
  key: string
}

export function linksIn(text: string): Link[] {
  return [...text.matchAll(LINK)].map(({ 0: match, index }) => {
    let end = match.length
    while (CLOSING_SIGNS.includes(match.charAt(end - 1))) end--
    const link = match.slice(0, end)
    const address = link.replace(/^(?:https?:\/\/)?(?:www\.)?/i, '').replace(/\/(?=$|[?#])/, '')
    return { text: link, index, key: address.replace(/^[^/?#]+/, (host) => host.toLowerCase()) }
  })
}
