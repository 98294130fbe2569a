import type { Message } from '../../kernel/shapes.js'
import { typeOfFile } from '../../models/attachments.js'
import type { Attempt } from '../attempt-schema.js'

const MOST_FILE_BYTES_IN_A_PAGE = 32 * 1024 * 1024

/** Each attempt repeats its step's files. Those that no longer fit in a page keep only their type. */
export function withFilesAbridged(attempts: Attempt[]): Attempt[] {
  let room = MOST_FILE_BYTES_IN_A_PAGE
  const abridge = (file: string): string =>
    (room -= file.length) < 0 ? `data:${typeOfFile(file)};abridged=true,` : file
  const fit = (message: Message): Message =>
    message.attachments ? { ...message, attachments: message.attachments.map(abridge) } : message
  return attempts.map((attempt) => ({ ...attempt, messages: attempt.messages.map(fit) }))
}
