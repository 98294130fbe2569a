// Finds URLs in prose, and tells which ways of writing one are the same.

/** A second scheme starts another link, unless it is a parameter or a part of the path, as in a web archive's. */
export const LINK =
  /(?:https?:\/\/|\bwww\.)(?:(?!(?<![/=])https?:\/\/)[^\s<>"`()[\]|\\“”«»。，、）」—]|\\_|\([^\s<>()]{0,200}\)){1,4000}/gi
const CLOSING_SIGNS = ".,;:!?'’*_…\\"
/** Where other text may begin with no space before it: the next field of a row, or a word of Chinese or the like. */
const MAY_END = /[,;']|(?<=[\w/])[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/u

export interface Link {
  text: string
  index: number
  /** The same for addresses that differ only in scheme, "www.", the host's case, escapes or a closing slash. */
  key: string
  /** The key of the part before the first place where the link may already have ended. */
  shortKey: string
}

function withoutClosingSigns(link: string): string {
  let end = link.length
  while (CLOSING_SIGNS.includes(link.charAt(end - 1))) end--
  return link.slice(0, end)
}

function keyOf(link: string): string {
  return link
    .replaceAll('\\_', '_')
    .replaceAll('&amp;', '&')
    .replace(/^(?:https?:\/\/)?(?:www\.)?/i, '')
    .replace(/\/(?=$|[?#])/, '')
    .replace(/^[^/?#]+/, (host) => host.toLowerCase())
    .replace(/\P{ASCII}+/gu, (letters) => encodeURI(letters.toWellFormed()))
}

/** A link is never cut where the rest would name another host, as in "https://a.example;@b.example". */
function shortKeyOf(link: string): string {
  const whole = link.replaceAll('&amp;', '&')
  const [short = whole] = whole.split(MAY_END, 1)
  const key = keyOf(short)
  const isInHost = !/[/?#]/.test(key) && !short.endsWith('/')
  return isInHost && /^[^/?#]*[.@]/.test(whole.slice(short.length)) ? keyOf(link) : key
}

export function linksIn(text: string): Link[] {
  return [...text.matchAll(LINK)].map(({ 0: match, index }) => {
    const link = withoutClosingSigns(match)
    return { text: link, index, key: keyOf(link), shortKey: shortKeyOf(link) }
  })
}

/** Each link becomes a word of its length, so that it stays a part of its sentence and ends none. */
export function withLinksAsWords(text: string): string {
  return text.replace(LINK, (match) => {
    const { length } = withoutClosingSigns(match)
    return 'X'.repeat(length) + match.slice(length)
  })
}
