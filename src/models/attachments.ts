// The files that a model can be sent with a message.
import { TextDecoder } from '@exodus/bytes/encoding.js'
import { Fault } from '../kernel/faults.js'
import type { Job } from '../kernel/job.js'
import { weighsAtMost } from '../kernel/json.js'
import { type Limits, nameLimit } from '../kernel/limits.js'
import type { Message } from '../kernel/shapes.js'
import { describeValue, messageOf, quote } from '../kernel/wording.js'
import { type DataFile, mediaTypeOfDataUrl, parseDataUrl, toDataUrl } from '../text/data-url.js'
import type { Renderer } from '../text/liquid/render.js'
import { charsetOf, essenceOf } from '../text/media-type.js'

export const PDF = 'application/pdf'
export const IMAGE_TYPES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp']

export const typeOfFile = (dataUrl: string): string => essenceOf(mediaTypeOfDataUrl(dataUrl) ?? '')
/** Only a relayed message has links among its attachments. They are images, for the provider to fetch. */
export const isLink = (attachment: string): boolean => /^https?:\/\//i.test(attachment)
const isText = (dataUrl: string): boolean => typeOfFile(dataUrl).startsWith('text/')

/** Whether it is a data URL of a type that not every provider takes. */
export function isOfOtherType(given: string): boolean {
  const type = typeOfFile(given)
  return type !== '' && !isText(given) && ![...IMAGE_TYPES, 'image/jpg', PDF].includes(type)
}

function decode({ mediaType, bytes }: DataFile): string {
  return new TextDecoder(charsetOf(mediaType) ?? 'utf-8', { fatal: true }).decode(bytes)
}

/** Gives the file as the data URL that the wire formats take. Throws a `template_error` if no model can be sent it. */
export function checkedFile(given: unknown, subject: string): string {
  const refuse = (cause: string): Fault => new Fault('template_error', `${subject} ${cause}`)
  const type = typeof given === 'string' ? typeOfFile(given).replace('image/jpg', 'image/jpeg') : ''
  if (typeof given !== 'string' || !type) {
    const advice = typeof given === 'string' && /^https?:/.test(given) ? ' Fetch it with an `http` step.' : ''
    throw refuse(`must be a data URL, not ${describeValue(given)}.${advice}`)
  }
  if (isOfOtherType(given))
    throw refuse(`is of the type ${quote(type)}. A model takes PNG, JPEG, GIF, WebP, PDF and text/*.`)
  let file: DataFile
  try {
    file = parseDataUrl(given) as DataFile
    if (isText(given)) decode(file)
  } catch (error) {
    throw refuse(`cannot be read as ${quote(type)}: ${messageOf(error)}.`)
  }
  if (isText(given)) return given
  if (file.bytes.length === 0) throw refuse('is an empty file.')
  return toDataUrl({ mediaType: type, bytes: file.bytes })
}

/** The checked files of a data URL or of nested lists of them. Nulls are left out. */
export function attachmentsIn(given: unknown): string[] {
  return ([given].flat(Infinity) as unknown[])
    .filter((each) => each !== null && each !== undefined)
    .map((each, index) => checkedFile(each, `Attachment ${index + 1}`))
}

export function renderAttachments(renderer: Renderer, template: unknown, limits: Limits): string[] {
  try {
    return attachmentsIn(renderer.value(template))
  } catch (error) {
    if (!(error instanceof Fault) || error.kind !== 'limit_exceeded' || error.details.tooSlow) throw error
    throw new Fault(error.kind, `The attachments, as data URLs, are larger than ${nameLimit(limits, 'resultBytes')}.`)
  }
}

export const checkAttachmentsJob: Job<string[], string[]> = {
  module: import.meta.url,
  name: 'Reading the attachments',
  timeLimit: 'checkMs',
  isSmall: (files) => weighsAtMost(files, 65_536),
  run: attachmentsIn,
}

export function withAttachments(message: Message, attachments: string[]): Message {
  return attachments.length > 0
    ? { ...message, attachments: [...(message.attachments ?? []), ...attachments] }
    : message
}

/** A text file follows its message's own words. */
export function withTextsInline(messages: Message[]): Message[] {
  return messages.map((message) => {
    const { attachments, ...bare } = message
    if (!attachments?.some(isText)) return message
    const texts = attachments.filter(isText).map((file) => decode(parseDataUrl(file) as DataFile))
    const content = [message.content, ...texts].filter(Boolean).join('\n\n')
    return withAttachments(
      { ...bare, content },
      attachments.filter((file) => !isText(file)),
    )
  })
}
