import { type Change, diffLines, diffWordsWithSpace } from 'diff'
import type { VNode } from 'preact'
import { useMemo } from 'preact/hooks'
import { type FoundFile, replaceFiles } from '../../text/files-in-text.js'
import { Empty } from './basics.js'
import { Pieces } from './files.js'

const LONGEST_COMPARED = 200_000

/** Joins neighbouring changed words into phrases. The spaces between them match, which would interleave old and new. */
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

/** Makes each file one word that no text holds, so that it is compared as a whole. Equal files get the same word. */
function fileWords(): { hide: (text: string) => string; reveal: (text: string) => (string | FoundFile)[] } {
  const stem = `file${crypto.getRandomValues(new Uint32Array(2)).join('')}n`
  const words = new Map<string, string>()
  const files = new Map<string, FoundFile>()
  function wordFor(file: FoundFile): string {
    const word = words.get(file.url) ?? `${stem}${words.size}n`
    words.set(file.url, word)
    files.set(word, file)
    return word
  }
  const pattern = new RegExp(`(${stem}\\d+n)`)
  return {
    hide: (text) => replaceFiles(text, wordFor),
    reveal: (text) => text.split(pattern).map((piece) => files.get(piece) ?? piece),
  }
}

function compare(before: string, after: string, by: 'words' | 'lines'): Change[] | undefined {
  if (before.length + after.length > LONGEST_COMPARED) return undefined
  if (by === 'lines') return diffLines(before, after, { timeout: 300 })
  const words = diffWordsWithSpace(before, after, { timeout: 300 })
  return words && inPhrases(words)
}

export function Difference({ before, after, by }: { before: string; after: string; by: 'words' | 'lines' }): VNode {
  const { changes, reveal } = useMemo(() => {
    const words = fileWords()
    return { changes: compare(words.hide(before), words.hide(after), by), reveal: words.reveal }
  }, [before, after, by])
  if (before === after) return <Empty>Nothing changed.</Empty>
  if (!changes) return <Empty>These are too long or too unlike to compare here.</Empty>
  const marked = (value: string, sign: string): VNode => (
    <Pieces of={reveal(by === 'lines' ? value.replace(/^(?=.*\n)/gm, sign) : value)} />
  )
  return (
    <pre class={by === 'words' ? 'prose' : 'lines'} tabIndex={0}>
      {changes.map(({ added, removed, value }) =>
        added ? <ins>{marked(value, '+ ')}</ins> : removed ? <del>{marked(value, '− ')}</del> : marked(value, '  '),
      )}
    </pre>
  )
}
