const SLOTS = 2 ** 16
const LONGEST_WORD_KEPT = 40
const FNV_PRIME = 0x01000193

/**
 * Most words come again and again, and looking one up is ten times quicker than encoding or stemming it. A word is given
 * as a part of its text, since cutting it out to look in a `Map` would cost more than all the rest.
 */
export function rememberingWords<Result>(
  compute: (word: string) => Result,
): (text: string, start?: number, end?: number) => Result {
  let known: ({ word: string; result: Result } | undefined)[] | undefined
  return (text, start = 0, end = text.length) => {
    if (end - start > LONGEST_WORD_KEPT) return compute(text.slice(start, end))
    let hash = 0
    for (let index = start; index < end; index++) hash = Math.imul(hash ^ text.charCodeAt(index), FNV_PRIME)
    const slot = (hash ^ (hash >>> 16)) & (SLOTS - 1)
    known ??= Array.from({ length: SLOTS })
    const found = known[slot]
    if (found?.word.length === end - start && text.startsWith(found.word, start)) return found.result
    // A slice is a view of its whole text, which keeping it would keep alive. So it is cut from a new string.
    const word = ` ${text.slice(start, end)}`.slice(1)
    const result = compute(word)
    known[slot] = { word, result }
    return result
  }
}
