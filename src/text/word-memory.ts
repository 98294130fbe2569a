const MOST_WORDS_KEPT = 50_000
const LONGEST_WORD_KEPT = 40

/** Most words come again and again, and looking one up is ten times quicker than encoding or stemming it. */
export function rememberingWords<Result>(compute: (word: string) => Result): (word: string) => Result {
  const known = new Map<string, Result>()
  return (word) => {
    let result = known.get(word)
    if (result !== undefined) return result
    result = compute(word)
    if (known.size >= MOST_WORDS_KEPT) known.clear()
    // A slice is a view of its whole text, which keeping it would keep alive. So it is cut from a new string.
    if (word.length <= LONGEST_WORD_KEPT) known.set(` ${word}`.slice(1), result)
    return result
  }
}
