import { hash, randomBytes } from 'node:crypto'

/** Ids of one millisecond are told apart by a count, which has this many digits of base 36. */
const COUNT_DIGITS = 2
const last = { time: 0, text: '', count: 0 }

const RANDOM_DIGITS = 12
/** Random digits are drawn for many ids at once, since a request makes several. */
const drawn = { digits: '', used: 0 }

function randomDigits(): string {
  if (drawn.used === drawn.digits.length) [drawn.digits, drawn.used] = [randomBytes(1536).toString('hex'), 0]
  return drawn.digits.slice(drawn.used, (drawn.used += RANDOM_DIGITS))
}

/** Ids sort in the order they were made, which is what lists and their cursors go by. */
export function newId(prefix: string): string {
  const time = Math.max(Date.now(), ++last.count < 36 ** COUNT_DIGITS ? last.time : last.time + 1)
  if (time > last.time) Object.assign(last, { time, text: time.toString(36).padStart(9, '0'), count: 0 })
  return `${prefix}-${last.text}${last.count.toString(36).padStart(COUNT_DIGITS, '0')}${randomDigits()}`
}

/** Sorts before every id that is made at `time` or later. */
export function firstIdAt(prefix: string, time: number): string {
  const text = Math.min(Math.max(time, 0), 36 ** 9 - 1).toString(36)
  return `${prefix}-${text.padStart(9, '0')}`
}

export function digest(text: string): string {
  return hash('sha256', text)
}
