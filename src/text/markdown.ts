import MarkdownIt from 'markdown-it'

type Parser = InstanceType<typeof MarkdownIt>
type MarkdownToken = ReturnType<Parser['parse']>[number]

// With `html` on, a heading inside an HTML comment is none. Nothing is ever rendered.
const blockParser = new MarkdownIt({ html: true }).disable(['inline', 'linkify', 'replacements', 'smartquotes'])
const inlineParser = new MarkdownIt({ html: true, linkify: true })
inlineParser.linkify.set({ fuzzyLink: false, fuzzyEmail: false })

const FRONT_MATTER = /^---\n(?=[\w"'-]+:)[^]*?\n---(?=\n|$)/

export interface Markdown {
  blocks: MarkdownToken[]
  /** The inline content of a block's text. Most checks need little of it, and parsing it is most of the cost. */
  inline: (text: string) => MarkdownToken[]
}

/** Front matter is blanked, keeping the line numbers: its closing line would make a heading of its last key. */
export function parseMarkdown(text: string): Markdown {
  const references = {}
  const body = text.replace(FRONT_MATTER, (matter) => matter.replace(/[^\n]+/g, ''))
  return {
    blocks: blockParser.parse(body, references),
    inline: (content) => inlineParser.parseInline(content, references)[0]?.children ?? [],
  }
}

export interface Heading {
  level: number
  /** Without its emphasis, links and other markup. */
  text: string
  /** As it was typed, less the hashes. */
  source: string
}

const WITH_TEXT = new Set(['text', 'text_special', 'code_inline', 'image'])

function textOf({ type, content }: MarkdownToken): string {
  if (WITH_TEXT.has(type)) return content
  return type.endsWith('break') ? ' ' : ''
}

export function headingsOf({ blocks, inline }: Markdown): Heading[] {
  return blocks.flatMap((token, index) => {
    if (token.type !== 'heading_open') return []
    const source = blocks[index + 1]?.content ?? ''
    const text = inline(source).map(textOf).join('').replace(/\s+/g, ' ').trim()
    return { level: Number(token.tag.slice(1)), text, source }
  })
}
