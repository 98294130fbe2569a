// Reads numbers and clock times as keys, which are equal when the values are.
import { impliedNumbersIn, spelledNumbersIn } from './number-words.js'
import { withoutNumbering } from './numbering.js'

export interface Figure {
  index: number
  end: number
  /** Each value that it may mean: "1.200" is 1200 or 1.2. */
  readings: string[]
  /** The separate numbers that it may also be, as in "3:1" or "31.12.2024". */
  parts?: string[]
  /** Of a clock time without am or pm, the same time in the other half of the day. */
  otherHalf?: string
}

const DIGIT = /\p{Nd}/u
const SIGNS: Record<string, string> = { '٫': '.', '٬': ',', '．': '.', '：': ':', '％': '%', '٪': '%', '−': '-' }

/** Unicode keeps the digits of each script together, from 0 to 9. */
function plainDigit(digit: string): string {
  const code = digit.codePointAt(0) ?? 0
  let zero = code
  while (DIGIT.test(String.fromCodePoint(zero - 1))) zero--
  return String((code - zero) % 10)
}

export function withPlainDigits(text: string): string {
  return text.replace(/(?!\d)[\p{Nd}٫٬．：％٪−]/gu, (sign) => SIGNS[sign] ?? plainDigit(sign))
}

/** The significant digits and a power of ten, so that a number of any length stays exact. */
function keyOf(decimal: string, power = 0): string {
  const [whole = '', fraction = ''] = decimal.split('.')
  const digits = (whole + fraction).replace(/^0+/, '')
  let end = digits.length
  while (digits[end - 1] === '0') end--
  return end === 0 ? '0' : `${digits.slice(0, end)}e${power + digits.length - end - fraction.length}`
}

const timeKey = (hour: number, minute: number): string => `${hour % 24}:${minute}`

const POWERS = new Map(
  Object.entries({
    2: 'hundred',
    3: 'k thousand tsd tausend тыс 千',
    4: '万 萬 만',
    5: 'lakh lakhs',
    6: 'm mm mn mil mln mio million millions millionen millones млн 百万',
    7: 'crore crores 千万',
    8: '億 亿 억',
    9: 'b bn billion billions mrd milliard milliards milliarde milliarden млрд',
    12: 'tn trillion trillions 兆',
  }).flatMap(([power, words]) => words.split(' ').map((word): [string, number] => [word, Number(power)])),
)
/** These are also metres, millimetres, bytes and the like. */
const MAY_BE_UNIT = /^(?:m|mm|mil|b)$/
const SCALE = `(?:${[...POWERS.keys()].sort((a, b) => b.length - a.length).join('|')})(?![a-zа-я])`
const SPACE = '[ \\u00a0\\u2009\\u202f]'
const MERIDIEM = `${SPACE}?([ap])(?:\\.${SPACE}?m\\b|m\\b)`
const UP_TO = ` ?(?:[-–—]|to|and|or|until) ?`

const sticky = (pattern: string): RegExp => new RegExp(pattern, 'iy')
const CLOCK = sticky(
  `(2[0-4]|[01]?\\d)(?:([:.h])([0-5]?\\d)(?::([0-5]?\\d))?)?(?!\\d)(?:${MERIDIEM}|( ?(?:o['’]clock|Uhr)\\b)|(?=${UP_TO}\\d\\d?(?:[:.]\\d\\d)?${MERIDIEM})|)`,
)
const NUMBER = sticky(
  `(\\d{1,3}(?:${SPACE}\\d{3}(?!\\d)){1,8}(?:[.,]\\d+)?|\\d*(?:[.,'’]\\d+){1,12}|\\d+)(?:e([+-]?\\d{1,3})\\b|(?:${SPACE}|-)?(${SCALE})|${SPACE}?(%|per ?cent\\b))?`,
)
const SCALE_OF_RANGE = sticky(`${UP_TO}[$€£]?\\d[\\d.,]{0,12}${SPACE}?(${SCALE})`)
const MINUS = sticky(String.raw`(?<=(?:^|[\n(=]|[^\d%\s] )-[$€£]?)`)
const IN_ROW = sticky(String.raw`(?<=\S,|\[)|[\d,]{1,40},[^\s\d]`)
const YEAR_BEFORE = sticky(String.raw`(?<=\b(\d\d)\d\d ?[-–/] ?)\d\d(?![-/]?\d)`)
const AFTER_PREPOSITION = sticky(String.raw`(?<=\b(?:at|until|till|by|around|before|after) )`)

function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index
  return pattern.exec(text)
}

function clockAt(text: string, index: number): Figure | undefined {
  const [whole, hours = '', separator, minutes = '0', , meridiem, unit, laterMeridiem] =
    matchAt(CLOCK, text, index) ?? []
  if (whole === undefined) return undefined
  const isMarked = Boolean(meridiem ?? unit ?? laterMeridiem)
  if (!isMarked && (separator === undefined || separator === '.')) return undefined
  const [hour, minute, end] = [Number(hours), Number(minutes), index + whole.length]
  if (meridiem && hour <= 12)
    return { index, end, readings: [timeKey((hour % 12) + (/p/i.test(meridiem) ? 12 : 0), minute)] }
  const isRatio = !isMarked && minutes.length === 1 && minute > 0
  const mayBeCount = laterMeridiem && !separator
  return {
    index,
    end,
    readings: [timeKey(hour, minute), ...(mayBeCount ? [keyOf(hours)] : [])],
    parts: isRatio ? [keyOf(hours), keyOf(minutes)] : undefined,
    otherHalf: hour <= 12 && !hours.startsWith('0') ? timeKey(hour + 12, minute) : undefined,
  }
}

/** The decimals that digits with separators may be, in the English way of writing and in the continental. */
function decimalsOf(written: string): string[] {
  const digits = written.replace(/[\s'’]/g, '')
  if (/^[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}(?:\.\d+)?$/.test(digits)) return [digits.replaceAll(',', '')]
  const isContinental = /^[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?$|^\d+,\d+$/.test(digits)
  const continental = isContinental ? [digits.replaceAll('.', '').replace(',', '.')] : []
  return /^\d*\.\d+$|^\d+$/.test(digits) ? [digits, ...continental] : continental
}

function numberAt(text: string, index: number): Figure {
  const [whole = '0', written = '0', exponent = '0', scale, percent] = matchAt(NUMBER, text, index) ?? []
  const end = index + whole.length
  const sharedScale = scale ?? matchAt(SCALE_OF_RANGE, text, end)?.[1]
  const powers = [POWERS.get(sharedScale?.toLowerCase() ?? '') ?? Number(exponent)]
  if (sharedScale && (!scale || MAY_BE_UNIT.test(scale.toLowerCase()))) powers.push(0)
  const decimals = decimalsOf(written)
  if (percent && Number(decimals[0]) % 100 !== 0) powers.push(-2)
  const sign = matchAt(MINUS, text, index) ? '-' : ''
  const readings = decimals.flatMap((decimal) => powers.map((power) => sign + keyOf(decimal, power)))
  const century = written.length === 2 && matchAt(YEAR_BEFORE, text, index)?.[1]
  if (century) readings.push(keyOf(century + written))
  const isRow = written.includes(',') && matchAt(IN_ROW, text, index)
  if (decimals.length > 0 && !isRow && !written.includes(' ')) return { index, end, readings }
  const parts = written.split(written.includes(',') && isRow ? /[^\d.]/ : /\D/).filter(Boolean)
  return { index, end, readings, parts: parts.map((part) => keyOf(part)) }
}

function* figuresInDigits(text: string): Generator<Figure> {
  const start = /(?<=^|[\s($€£])\.\d|\d/g
  for (let match = start.exec(text); match; match = start.exec(text)) {
    const figure = clockAt(text, match.index) ?? numberAt(text, match.index)
    start.lastIndex = figure.end
    yield figure
  }
}

const AFTER_DIGITS = sticky(`(?<=\\d(?:${SPACE}|-)?)${SCALE}`)
const SPELLED_CLOCK = sticky(`${MERIDIEM}| o['’]clock`)

function* figuresInWords(text: string): Generator<Figure & { value: number; isOrdinal: boolean }> {
  for (const spelled of spelledNumbersIn(text)) {
    const { value, index, end } = spelled
    if (matchAt(AFTER_DIGITS, text, index)) continue
    const clock = value <= 12 && matchAt(SPELLED_CLOCK, text, end)
    const time = clock && clockAt(value + clock[0], 0)
    yield { readings: [keyOf(String(value))], ...time, ...spelled }
  }
}

/** List numbering, a reference to a source, a rating's scale, an answer's own length, and ways to say "always". */
const NO_CLAIM = new RegExp(
  [
    String.raw`^[ \t>#*_+•-]{0,12}\(?\d{1,3}(?:\.\d{1,2}){0,3}\\?[.)][*_]{0,2}(?=[ \t]+\S)`,
    String.raw`^#{1,6} \d{1,2}(?:\.\d{1,2}){1,3} `,
    String.raw`(?<=[:;,.] |\b(?:and|or) )\(?\d\d?\)(?= )`,
    String.raw`\b(?:step|question|passage|source|document|option|tip|method)s? #?\d\d?(?:(?:, and |, | and | & | or |-)\d\d?){0,8}\b(?![.,]\d|%)`,
    String.raw`【\d{1,3}(?::\d{1,3})?(?:†[^【】\n]{0,80})?】|\[(?:doc|ref|cite):? ?\d{1,3}\]|<sup>\d\d?</sup>`,
    String.raw`\bout[ -]of[ -](?:a possible )?\*{0,2}(?:(?:5|10|100)(?:\.0)?|five|ten)\b(?![.,]\d| ${SCALE})`,
    String.raw`\bof (?:5|five) stars\b`,
    String.raw`(?<=(?<![\d/.])\d\d?(?:\.\d\d?)? ?)/ ?(?:5|10|100)\b(?![./,]\d)`,
    String.raw`\b(?:scale (?:of|from) [01] ?(?:to|-|–) ?\d{1,3}\b|(?:5|10|five|ten)-(?:point|star) scale)`,
    String.raw`\b\d{1,4}[ -]words?\b|\b(?:\d\d?|[a-z]{3,6}) (?:(?:simple|easy) )?steps\b`,
    String.raw`\b(?:7|seven) days (?:a|per|of the) week|\b24 hours a day|\b24/7\b(?!/)`,
  ].join('|'),
  'gim',
)
/** The end of a name such as "COVID-19". A longer number there is a reference, which must be right. */
const NAME_ENDING = /(?<=[A-Z]{3})-\d\d?\b(?![.,-]\d)/g
/** Smaller numbers in words mostly count what the answer itself lists, or are no numbers, as in "no one". */
const LEAST_SPELLED_CLAIM = 3

export function blankOut(text: string, pattern: RegExp): string {
  return text.replace(pattern, (match) => ' '.repeat(match.length))
}

/** `text` has plain digits. A figure holds when one of its readings, or all of its parts, are in a source. */
export function claimedFigures(text: string): Figure[] {
  const claims = blankOut(blankOut(withoutNumbering(text), NO_CLAIM), NAME_ENDING)
  const spelled = [...figuresInWords(claims)].filter((each) => !each.isOrdinal && each.value >= LEAST_SPELLED_CLAIM)
  return [...figuresInDigits(claims), ...spelled]
}

/** The key of every value that a source states. `text` has plain digits. */
export function statedValues(text: string): string[] {
  const figures: Figure[] = [...figuresInDigits(text), ...figuresInWords(text)]
  const has24HourClock = /(?<![\d:])(?:1[3-9]|2[0-3]|0\d?):[0-5]?\d/.test(text)
  const values = impliedNumbersIn(text).map((value) => keyOf(String(value)))
  for (const { index, end, readings, parts = [], otherHalf } of figures) {
    // "Fell by 5" is true to a change of -5.
    values.push(...readings, ...parts, ...readings.filter((key) => key.startsWith('-')).map((key) => key.slice(1)))
    if (otherHalf && !has24HourClock) values.push(otherHalf)
    const hour = end - index <= 2 && Number(text.slice(index, end))
    if (hour && hour <= 12 && matchAt(AFTER_PREPOSITION, text, index))
      values.push(timeKey(hour, 0), timeKey(hour + 12, 0))
  }
  if (/\b(?:noon|midday)\b/i.test(text)) values.push(timeKey(12, 0))
  if (/\bmidnight\b/i.test(text)) values.push(timeKey(0, 0))
  return values
}
