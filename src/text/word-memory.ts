const SLOTS = 2 ** 16
const LONGEST_WORD_KEPT = 40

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
    for (let index = start; index < end; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193)
    const slot = (hash ^ (hash >>> 16)) & (SLOTS - 1)
    const found = (known ??= Array.from({ length: SLOTS }))[slot]
    if (found?.word.length === end - start && text.startsWith(found.word, start)) return found.result
    // A slice is a view of its whole text, which keeping it would keep alive. So it is cut from a new string.
    const word = ` ${text.slice(start, end)}`.slice(1)
    return (known[slot] = { word, result: compute(word) }).result
  }
}
