import { createHash, randomUUID } from 'node:crypto'

let lastTick = 0

/** Ids sort in the order they were made, which is what lists and their cursors go by. */
export function newId(prefix: string): string {
  lastTick = Math.max(lastTick + 1, Date.now() * 1000)
  return `${prefix}-${lastTick.toString(36).padStart(11, '0')}${randomUUID().slice(-12)}`
}

export function digest(text: string): string {
  return createHash('sha256').update(text).digest('hex')
}
