import type MarkdownIt from 'markdown-it'
import { onFirstUse } from '../kernel/first-use.js'

type Parser = InstanceType<typeof MarkdownIt>
type MarkdownToken = ReturnType<Parser['parse']>[number]

const markdownIt = onFirstUse<typeof MarkdownIt>('markdown-it')
let parsers: { blockParser: Parser; inlineParser: Parser } | undefined

function createParsers(): NonNullable<typeof parsers> {
  const Parser = markdownIt()
  // With `html` on, a heading inside an HTML comment is none. Nothing is ever rendered.
  const blockParser = new Parser({ html: true }).disable(['inline', 'linkify', 'replacements', 'smartquotes'])
  const inlineParser = new Parser({ html: true, linkify: true })
  inlineParser.linkify.set({ fuzzyLink: false, fuzzyEmail: false })
  return { blockParser, inlineParser }
}

const FRONT_MATTER = /^---\n(?=[\w"'-]+:)[^]*?\n---(?=\n|$)/

export interface Markdown {
  blocks: MarkdownToken[]
  /** The inline content of a block's text. Most checks need little of it, and parsing it is most of the cost. */
  inline: (text: string) => MarkdownToken[]
}

/** Front matter is blanked, keeping the line numbers: its closing line would make a heading of its last key. */
export function parseMarkdown(text: string): Markdown {
  const { blockParser, inlineParser } = (parsers ??= createParsers())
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

const CODE_SPAN = /``[^`]+(?:`[^`]+){0,8}``|`[^`]+`/g
const UNSEEN_HTML = /^\s*<(?:!--|pre|script|style)/i

/** The text of each block but code and those that one of `skipped` opens. U+FFFC stands in for inline code. */
export function passagesOf({ blocks }: Markdown, skipped: string[] = []): string[] {
  return blocks.flatMap(({ type, content }, index) => {
    if (type === 'html_block') return UNSEEN_HTML.test(content) ? [] : content.replace(/<[^<>]*>/g, ' ')
    if (type !== 'inline' || skipped.includes(blocks[index - 1]?.type ?? '')) return []
    return content.replace(CODE_SPAN, '\uFFFC')
  })
}

/** Bare URLs count, and images do not. */
export function countLinks({ blocks, inline }: Markdown): number {
  return blocks
    .filter(({ type, content }) => type === 'inline' && /[[<]|:\/\//.test(content))
    .reduce((sum, { content }) => sum + inline(content).filter(({ type }) => type === 'link_open').length, 0)
}

/** What a text holds that is one code fence and nothing else, with each line at its number. */
export function insideOnlyFence({ blocks }: Markdown): string | undefined {
  const [fence] = blocks
  return blocks.length === 1 && fence?.type === 'fence'
    ? '\n'.repeat((fence.map?.[0] ?? 0) + 1) + fence.content
    : undefined
}
