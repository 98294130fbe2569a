// A model's thinking, where its server leaves that in the text.
const [OPEN, CLOSE] = ['<think>', '</think>']

const FENCED = /(?=(?<fence>```[^]*?```))\k<fence>(?!\w)/
const CODE_SPAN = /`[^`\n]+`/
/** Quotation marks in prose do not come in pairs that can be trusted, so JSON's punctuation must be on both sides. */
const JSON_STRING = /"(?<=(?:^|[{[,:])\s*")[^"\\\n]*(?:\\.[^"\\\n]*)*"(?=\s*(?:[,:}\]]|$))|"<\/?think>"/
const TAG_OR_QUOTATION = new RegExp(`</?think>|${FENCED.source}|${CODE_SPAN.source}|${JSON_STRING.source}`, 'g')

/** The tags that are used, and not merely talked about. */
function* tagsIn(text: string): Generator<RegExpExecArray> {
  for (const found of text.matchAll(TAG_OR_QUOTATION)) if (found[0].startsWith('<')) yield found
}

/** Where the closing tag is. Some chat templates write the opening one themselves, so that only the other is sent. */
function endOfThinking(text: string, isOpened: boolean): number | undefined {
  if (!text.includes(CLOSE)) return isOpened ? text.length : undefined
  for (const { 0: tag, index } of tagsIn(text)) {
    if (tag === CLOSE) return index
    if (!isOpened) return undefined
  }
  return isOpened ? text.indexOf(CLOSE) : undefined
}

export function splitThinking(whole: string): { text: string; reasoning?: string } {
  const isOpened = whole.trimStart().startsWith(OPEN)
  const said = isOpened ? whole.trimStart().slice(OPEN.length) : whole
  const end = endOfThinking(said, isOpened)
  if (end === undefined) return { text: whole }
  return { text: said.slice(end + CLOSE.length).trimStart(), reasoning: said.slice(0, end).trim() || undefined }
}

/** Keeps a leading block out of a stream. What comes before a lone closing tag is known for thinking too late. */
export function withoutThinking(onText: (text: string) => void): (piece: string) => void {
  let phase: 'start' | 'thinking' | 'gap' | 'answer' = 'start'
  let [indent, held] = ['', '']
  return (piece) => {
    held += piece
    if (phase === 'start') {
      indent += held.slice(0, held.length - held.trimStart().length)
      held = held.trimStart()
      if (held.startsWith(OPEN)) phase = 'thinking'
      else if (!OPEN.startsWith(held)) [phase, held] = ['answer', indent + held]
    }
    if (phase === 'thinking') {
      const end = held.indexOf(CLOSE)
      held = held.slice(end < 0 ? -CLOSE.length : end + CLOSE.length)
      if (end >= 0) phase = 'gap'
    }
    if (phase === 'gap' && (held = held.trimStart())) phase = 'answer'
    if (phase !== 'answer') return
    onText(held)
    held = ''
  }
}
