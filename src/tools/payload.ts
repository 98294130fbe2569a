// The bytes of a request to a service.
import type FormData from 'form-data'
import mime from 'mime'
import { Fault } from '../kernel/faults.js'
import { onFirstUse } from '../kernel/first-use.js'
import { digest } from '../kernel/ids.js'
import { type JsonObject, toText } from '../kernel/json.js'
import { quote } from '../kernel/wording.js'
import { fieldsOf, formatOf } from '../text/body-format.js'
import { type DataFile, parseDataUrl } from '../text/data-url.js'

const formData = onFirstUse<typeof FormData>('form-data')

export interface Payload {
  /** In place of the service's own. With neither, a body is JSON. */
  contentType?: string
  body?: string | Uint8Array
}

function fileIn(text: string, subject: string): DataFile | undefined {
  try {
    return parseDataUrl(text)
  } catch {
    throw new Fault('template_error', `${subject} is a data URL whose base64 is not valid.`)
  }
}

/** The built-in `FormData` would turn each line feed of a value into CRLF, and draw a new boundary for each attempt. */
function toMultipart(body: JsonObject): Payload {
  const form = new (formData())()
  // A body cannot hold its own digest.
  form.setBoundary(digest(JSON.stringify(body)))
  for (const [name, text] of fieldsOf(body)) {
    const file = fileIn(text, `The field ${quote(name)} of \`body\``)
    const filename = `${name}.${mime.getExtension(file?.mediaType ?? '') ?? 'bin'}`
    if (file) form.append(name, Buffer.from(file.bytes), { filename, contentType: file.mediaType })
    else form.append(name, text)
  }
  return { contentType: `multipart/form-data; boundary=${form.getBoundary()}`, body: form.getBuffer() }
}

export function payloadOf({ contentType, body }: { contentType?: string; body?: unknown }): Payload {
  if (body === undefined) return { contentType }
  const format = contentType === undefined ? 'json' : formatOf(contentType)
  if (format === 'json') return { contentType, body: JSON.stringify(body) }
  if (format === 'multipart') return toMultipart(body as JsonObject)
  if (format === 'form') return { contentType, body: String(new URLSearchParams(fieldsOf(body as JsonObject))) }
  const text = toText(body)
  return { contentType, body: fileIn(text, '`body`')?.bytes ?? text }
}
