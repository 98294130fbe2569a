// Makes one value of the parts of a tool's result.
import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/client'
import { isObject } from '../kernel/json.js'
import { plural } from '../kernel/wording.js'
import type { DataFile } from '../text/data-url.js'

/** How a file reads in a result. */
export type ShowFile = (file: DataFile & { bytes: Buffer }) => string

/** For a message or a model, where base64 would be no more than a great deal of text. */
export const mentionFile: ShowFile = ({ mediaType, bytes }) => `[${mediaType}, ${plural(bytes.length, 'byte')}]`

function textOfPart(part: ContentBlock, showFile: ShowFile): string {
  const show = (base64: string, mediaType = 'application/octet-stream'): string =>
    showFile({ mediaType, bytes: Buffer.from(base64, 'base64') })
  if (part.type === 'text') return part.text
  if (part.type === 'resource_link') return part.uri
  if (part.type !== 'resource') return show(part.data, part.mimeType)
  return 'text' in part.resource ? part.resource.text : show(part.resource.blob, part.resource.mimeType)
}

export function textOf({ content }: CallToolResult, showFile: ShowFile): string {
  return content.map((part) => textOfPart(part, showFile)).join('\n')
}

/** Beside structured content, a text part is by the protocol's advice the same thing again. Any other part is not. */
export function valueOf(result: CallToolResult, showFile: ShowFile): unknown {
  const { content, structuredContent: structured } = result
  if (structured === undefined || structured === null) return textOf(result, showFile)
  const attachments = content.filter(({ type }) => type !== 'text').map((part) => textOfPart(part, showFile))
  if (attachments.length === 0) return structured
  const hasRoom = isObject(structured) && !Object.hasOwn(structured, '_attachments')
  return { ...(hasRoom ? structured : { result: structured }), _attachments: attachments }
}
