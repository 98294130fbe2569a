// Cuts a template into text and tags, and nests the tags.
export interface Token {
  /** A `stray` opens a tag that nothing closes. */
  type: 'text' | 'output' | 'tag' | 'comment' | 'stray'
  source: string
  /** Line breaks before it. */
  breaks: number
  /** Of a tag, its first word. */
  name: string
  /** What is between the delimiters, less a tag's name. */
  content: string
}

interface Branch {
  tag: Token
  body: Part[]
}

/** A tag that has an end tag. Each branch starts with its own tag: the opening one, an `elif` or an `else`. */
export interface Block {
  type: 'block'
  branches: [Branch, ...Branch[]]
  end?: Token
}

export type Part = Token | Block

const QUOTED = String.raw`"(?:\\.|[^"\\\n]){0,300}"|'(?:\\.|[^'\\\n]){0,300}'`
/** A closer between quotation marks ends nothing. The bounds keep a file of unclosed tags from costing its square. */
const MINDING_QUOTES = String.raw`[^"'{}]*(?:(?:${QUOTED})[^"'{}]*){0,40}`
const BEFORE_NEXT_OPENER = String.raw`(?:(?!\{[{%])[^])*?`
const FORMS: Record<string, RegExp> = {
  '{{': new RegExp(String.raw`\{\{(?:${MINDING_QUOTES}|${BEFORE_NEXT_OPENER})\}\}`, 'y'),
  '{%': new RegExp(String.raw`\{%(?:${MINDING_QUOTES}|${BEFORE_NEXT_OPENER})%\}`, 'y'),
}
const TYPES = { '{{': 'output', '{%': 'tag', '{#': 'comment' } as const
const BRANCHES = ['elif', 'elseif', 'elsif', 'else']

function tokenize(text: string): Token[] {
  const tokens: Token[] = []
  const lastCommentEnd = text.lastIndexOf('#}')
  let [at, breaks, hasRawEnd] = [0, 0, true]

  function add(type: Token['type'], end: number): Token {
    const source = text.slice(at, end)
    const inner = type === 'text' ? source : source.slice(2, -2).replace(/^-|-$/g, '')
    const [, name = '', content = inner] = (type === 'tag' && /^\s*(\w+)(.*)$/s.exec(inner)) || []
    const token = { type, source, breaks, name, content }
    tokens.push(token)
    breaks += source.split('\n').length - 1
    at = end
    return token
  }
  function search(pattern: RegExp, from: number): RegExpExecArray | null {
    pattern.lastIndex = from
    return pattern.exec(text)
  }
  function endOf(opener: string): number | undefined {
    const form = FORMS[opener]
    if (form) return search(form, at) ? form.lastIndex : undefined
    return at + 2 <= lastCommentEnd ? text.indexOf('#}', at + 2) + 2 : undefined
  }

  for (let found; (found = search(/\{[{%#]/g, at));) {
    if (found.index > at) add('text', found.index)
    const opener = found[0] as keyof typeof TYPES
    const end = endOf(opener)
    const { name } = end === undefined ? add(opener === '{#' ? 'text' : 'stray', at + 2) : add(TYPES[opener], end)
    if (!hasRawEnd || (name !== 'raw' && name !== 'verbatim')) continue
    const rawEnd = search(/\{%-?\s*end(?:raw|verbatim)\s*-?%\}/g, at)
    if (rawEnd) add('text', rawEnd.index)
    else hasRawEnd = false
  }
  if (at < text.length) add('text', text.length)
  return tokens
}

/** Trims the blanks beside `{%-` and `-%}`. That is not left to Liquid, since one tag may become several. */
function trimAroundDashes(tokens: Token[]): void {
  for (const [index, { type, source }] of tokens.entries()) {
    if (type === 'text' || type === 'stray') continue
    const [before, after] = [tokens[index - 1], tokens[index + 1]]
    if (source[2] === '-' && before?.type === 'text') before.content = before.content.trimEnd()
    if (source.at(-3) === '-' && after?.type === 'text') after.content = after.content.trimStart()
  }
}

export function parseTemplate(text: string): Part[] {
  const tokens = tokenize(text)
  trimAroundDashes(tokens)
  const tagNames = new Set(tokens.map(({ name }) => name))
  const top: Part[] = []
  const open: Block[] = []
  for (const token of tokens) {
    const { name, content } = token
    const innermost = open.at(-1)
    const body = innermost?.branches.at(-1)?.body ?? top
    const closed = name.startsWith('end')
      ? open.findLastIndex(({ branches }) => name === `end${branches[0].tag.name}`)
      : -1
    if (closed >= 0) {
      const [block] = open.splice(closed)
      if (block) block.end = token
    } else if (innermost && BRANCHES.includes(name)) {
      innermost.branches.push({ tag: token, body: [] })
    } else if (name && tagNames.has(`end${name}`) && !(name === 'set' && content.includes('='))) {
      const block: Block = { type: 'block', branches: [{ tag: token, body: [] }] }
      body.push(block)
      open.push(block)
    } else body.push(token)
  }
  return top
}
