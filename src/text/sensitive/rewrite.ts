// A text is rewritten for the detectors, and what they find is traced back to the text as it came.
import { lowerBound } from '../binary-search.js'

export interface Span {
  start: number
  end: number
}

export interface Edit extends Span {
  text: string
}

export interface Rewritten {
  text: string
  sourceOf: (span: Span) => Span
}

/** `edits` are in order, and do not overlap. */
export function rewrite(source: string, edits: Edit[]): Rewritten {
  let [text, copiedTo] = ['', 0]
  const places = edits.map((edit) => {
    text += source.slice(copiedTo, edit.start)
    const place = text.length
    text += edit.text
    copiedTo = edit.end
    return place
  })

  function sourceOfCharacter(index: number): Span {
    const last = lowerBound(places, index + 1) - 1
    const edit = edits[last]
    if (!edit) return { start: index, end: index + 1 }
    const past = index - (places[last] ?? 0) - edit.text.length
    return past < 0 ? edit : { start: edit.end + past, end: edit.end + past + 1 }
  }

  return {
    text: text + source.slice(copiedTo),
    sourceOf: ({ start, end }) => ({ start: sourceOfCharacter(start).start, end: sourceOfCharacter(end - 1).end }),
  }
}

/** Markdown's emphasis and escapes, invisible signs, wide digits, and typographic hyphens and spaces all hide a form. */
const DISGUISES: [RegExp, (found: string) => string][] = [
  [/\r\n?/g, () => '\n'],
  [/\p{L}\p{M}{1,8}/gu, (letter) => letter.normalize('NFC')],
  [/(?:\\(?=[_*.@-])|\*\*|`|(?<!\w)_{1,2}(?=[A-Za-z\d+])|(?<=[A-Za-z\d])_{1,2}(?!\w)){1,256}/g, () => ''],
  [/\p{Default_Ignorable_Code_Point}{1,256}/gu, () => ''],
  [/[\uFF01-\uFF5E\u00A0\u2007\u2009\u202F]/g, (sign) => sign.normalize('NFKC')],
  [/[\u2010-\u2012]/g, () => '-'],
]

/** Makes `edits`, and then takes the disguises off. */
export function withPlainSigns(source: string, edits: Edit[] = []): Rewritten {
  return DISGUISES.reduce(
    (last, [pattern, plain]): Rewritten => {
      const changes: Edit[] = []
      for (const { 0: found, index } of last.text.matchAll(pattern)) {
        const text = plain(found)
        if (text !== found) changes.push({ start: index, end: index + found.length, text })
      }
      const next = rewrite(last.text, changes)
      return { text: next.text, sourceOf: (span) => last.sourceOf(next.sourceOf(span)) }
    },
    rewrite(source, edits),
  )
}
