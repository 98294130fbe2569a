// Where in its workflow a task was opened, in words.

/** In a path, the names of a step's parts begin with `~`. Of those, only judges and guarded calls lead to tasks. */
function nameOf(piece: string): string {
  if (/^~\d/.test(piece)) return 'judge'
  return piece.startsWith('~g') ? 'tool call' : piece
}

/** Gives `answer › tool call › approval` for the path `answer/~g0-3/approval`. */
export const placeOf = ({ path }: { path: string }): string => path.split('/').map(nameOf).join(' › ')
