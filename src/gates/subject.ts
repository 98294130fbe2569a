import type { JsonObject } from '../kernel/json.js'
import { type Markdown, parseMarkdown } from '../text/markdown.js'
import { normalizeJson, parseJson } from '../text/plain.js'

export interface EvaluationContext {
  content: unknown
  metadata?: JsonObject
}

function leavesOf(value: unknown): (string | number)[] {
  if (typeof value === 'string' || typeof value === 'number') return [value]
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(leavesOf) : []
}

const JSON_ESCAPE = /\\(?:u[\da-fA-F]{4}|[^])/g

/** A line break becomes a space, so that a finding's line is still the content's. */
function unescapeOnOneLine(escape: string): string {
  return (JSON.parse(`"${escape}"`) as string).replace(/\s/, ' ')
}

/** What a gate judges, in the forms that its requirements ask for. Each form is made once. */
export class Subject {
  /** The content, or its JSON text. */
  readonly text: string
  readonly content: unknown
  readonly #givenMetadata: JsonObject
  #metadata?: JsonObject
  #json?: { parsed: ReturnType<typeof parseJson> }
  #markdown?: Markdown
  #readable?: Markdown
  #prose?: string

  constructor({ content, metadata = {} }: EvaluationContext) {
    this.content = normalizeJson(content)
    this.text = typeof this.content === 'string' ? this.content : JSON.stringify(this.content)
    this.#givenMetadata = metadata
  }

  /** Normalised like the content, so that the two can be compared. */
  get metadata(): JsonObject {
    return (this.#metadata ??= normalizeJson(this.#givenMetadata) as JsonObject)
  }

  /** What a reader would see: of structured content the values, one a line, without keys or escapes. */
  get prose(): string {
    return (this.#prose ??= leavesOf(this.content).join('\n'))
  }

  /** For finding words. In text that is JSON, the `n` of `\n` would otherwise hide the word after it. */
  get unescaped(): string {
    const isEscaped = typeof this.content === 'string' && this.text.includes('\\') && this.json
    return isEscaped ? this.text.replace(JSON_ESCAPE, unescapeOnOneLine) : this.prose
  }

  /** Absent when the content is not JSON. */
  get json(): { value: unknown } | undefined {
    this.#json ??= { parsed: typeof this.content === 'string' ? parseJson(this.text) : { value: this.content } }
    return this.#json.parsed
  }

  get markdown(): Markdown {
    return (this.#markdown ??= parseMarkdown(this.text))
  }

  /** The Markdown that a reader would see: of JSON, even as text, that of its values, each a block of its own. */
  get readable(): Markdown {
    const value = this.json?.value
    if (typeof value !== 'object') return this.markdown
    return (this.#readable ??= parseMarkdown(leavesOf(value).join('\n\n')))
  }
}
