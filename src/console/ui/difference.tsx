import { type Change, diffLines, diffWordsWithSpace } from 'diff'
import type { VNode } from 'preact'
import { useMemo } from 'preact/hooks'
import { Empty } from './basics.js'

const LONGEST_COMPARED = 200_000

/** The spaces between replaced words would match, and shuffle an old phrase and a new one into each other. */
function inPhrases(changes: Change[]): Change[] {
  const phrases: Change[] = []
  let replacement: [old: Change, new: Change] | undefined
  for (const [index, change] of changes.entries()) {
    const isWithin = replacement !== undefined && change.value === ' ' && index < changes.length - 1
    if (!change.added && !change.removed && !isWithin) {
      replacement = undefined
      phrases.push(change)
      continue
    }
    if (!replacement) {
      replacement = [
        { ...change, value: '', added: false, removed: true },
        { ...change, value: '', added: true, removed: false },
      ]
      phrases.push(...replacement)
    }
    if (!change.added) replacement[0].value += change.value
    if (!change.removed) replacement[1].value += change.value
  }
  return phrases.filter(({ value }) => value !== '')
}

export function Difference({ before, after, by }: { before: string; after: string; by: 'words' | 'lines' }): VNode {
  const changes = useMemo(() => {
    if (before.length + after.length > LONGEST_COMPARED) return undefined
    if (by === 'lines') return diffLines(before, after, { timeout: 300 })
    const words = diffWordsWithSpace(before, after, { timeout: 300 })
    return words && inPhrases(words)
  }, [before, after, by])
  if (before === after) return <Empty>Nothing changed.</Empty>
  if (!changes) return <Empty>These are too long or too unlike to compare here.</Empty>
  const marked = (value: string, sign: string): string => (by === 'lines' ? value.replace(/^(?=.*\n)/gm, sign) : value)
  return (
    <pre class={by === 'words' ? 'prose' : 'lines'} tabIndex={0}>
      {changes.map(({ added, removed, value }) =>
        added ? <ins>{marked(value, '+ ')}</ins> : removed ? <del>{marked(value, '− ')}</del> : marked(value, '  '),
      )}
    </pre>
  )
}
