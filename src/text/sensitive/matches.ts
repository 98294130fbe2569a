// What the detectors have in common.

export interface Match {
  value: string
  index: number
  /** Where the secret ends, when the value is only its heading. */
  end?: number
}

/** Finds each pattern, or its group `value` if it ends in one. `accept` turns false alarms away. */
export function finder(
  patterns: RegExp[],
  accept: (value: string, text: string, index: number) => boolean,
): (text: string) => Iterable<Match> {
  return function* (text) {
    for (const pattern of patterns) {
      for (const match of text.matchAll(pattern)) {
        const value = match.groups?.value ?? match[0]
        const index = match.index + match[0].length - value.length
        if (accept(value, text, index)) yield { value, index }
      }
    }
  }
}

export const digitsOf = (value: string): string => value.replace(/\D/g, '')
