import { diffLines, diffWordsWithSpace } from 'diff'
import type { VNode } from 'preact'
import { useMemo } from 'preact/hooks'
import { Empty } from './basics.js'

const LONGEST_COMPARED = 200_000

export function Difference({ before, after, by }: { before: string; after: string; by: 'words' | 'lines' }): VNode {
  const changes = useMemo(() => {
    if (before.length + after.length > LONGEST_COMPARED) return undefined
    return by === 'words'
      ? diffWordsWithSpace(before, after, { timeout: 300 })
      : diffLines(before, after, { timeout: 300 })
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
