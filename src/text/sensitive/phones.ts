// Phone numbers, by their form or by a label. Every repeat is bounded, so a search is linear in the text.
import { digitsOf, finder, type Match } from './matches.js'

/** What a signature writes after a number, to say which line it is. */
const LINE = String.raw`(?:office|work|home|desk|direct|mobile|cell|fax|phone|tel)\b`
/** A number stands alone: it is not the tail of a word, a version, a path or a longer number. */
const ALONE_BEFORE = String.raw`(?<![A-Za-z\d#]|\w[/_-]|\d\.|\d,(?=\d{3}[, .])|=(?!\+))`
const ALONE_AFTER = String.raw`(?:(?=x\d{1,5}\b)|(?![A-Za-z\d]|[.:/_-]\d|-(?!${LINE})[A-Za-z]))`
const GAP = '[ .-]'
const alone = (pattern: string): RegExp => new RegExp(ALONE_BEFORE + pattern + ALONE_AFTER, 'gi')

const PHONES = [
  alone(String.raw`\+[1-9]\d{0,2}${GAP}?(?:\(\d{1,4}\)${GAP}?)?\d(?:${GAP}?\d){5,13}`),
  // North America
  alone(
    String.raw`(?<!\d )(?:1${GAP})?(?:\([2-9]\d\d\)${GAP}?\d{3}${GAP}?\d{4}|[2-9]\d\d([.-])\d{3}\1\d{4}|[2-9]\d\d [2-9]\d\d \d{4}(?! \d))`,
  ),
  // National numbers with a leading 0, as in Europe and Japan
  alone(String.raw`(?<!\d )(?:\(0[1-9]\d{0,3}\) ?|0[1-9]\d{0,3}[ /-])\d{2,8}(?:[ -]\d{2,4}){0,3}(?! \d)`),
  // With 00 for the plus, in pairs as in France, and with an 8 as in Russia
  alone(String.raw`(?<!\d )00[1-9]\d{0,2} \d(?:[ -]?\d){6,11}`),
  alone(String.raw`0[1-9](?:\.\d\d){4}`),
  alone(String.raw`8 ?\(\d{3}\) ?\d{3}[ -]?\d\d[ -]?\d\d`),
  // North America, dialled from abroad
  alone(String.raw`001([.-])\d{3}\1\d{3}\1\d{4}`),
]

const NAME = String.raw`\b(?:(?:tele|cell)?phone|tel|tel[eé]fono?|téléphone|mobile|cell|fax|whatsapp|hotline|landline)\b|тел(?:ефон)?|电话|手机|電話(?:番号)?`
/** These words name a line only as the heading of a field. */
const HEADING = String.raw`\b(?:desk|office|home|work|contact)(?=:)`
const CALLING = String.raw`\b(?:(?:call|ring|text) (?:me|us)|(?:call|ring|text|reach|contact) (?:me|us|him|her|them) (?:at|on)|(?:answering|reached|reachable) (?:at|on)|(?:calls?|texts?|sms|messages?) (?:to|from)|dial)\b`
const DIGITS = String.raw`(?<value>\+?\(?\d(?:[ ().-]{0,2}\d){6,14})`
/** Any digits that are called a phone number: before them, or after them as in a signature. */
const LABELLED = [
  new RegExp(
    String.raw`(?:${NAME}|${HEADING}|${CALLING})(?: (?:number|no|is|at|on)){0,2}["'.:=\s]{1,5}${DIGITS}${ALONE_AFTER}`,
    'gi',
  ),
  new RegExp(String.raw`${ALONE_BEFORE}${DIGITS}(?=(?:-| \(?)${LINE}(?! {0,3}[\p{L}\d:]|-))`, 'giu'),
]

const YEARS = /^(?:19|20)\d\d ?- ?(?:19|20)\d\d$/
const POSTCODE_OR_INVOICE = /^\d{5}-\d{4}$|^0\d-20[0-3]\d-\d{4}$/
const DATE = /^(?:\d\d?[ ./-]\d\d?[ ./-](?:19|20)\d\d|(?:19|20)\d\d[./-]\d\d[./-]\d\d)(?!\d)/

const UNIT =
  /^ ?(?:[%\p{Sc}](?! ?\d)|(?:EUR|USD|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|CZK|RUB|BRL|kr|euros?|dollars?|pounds?|yen|units|users|people|customers)\b)/iu
const IN_THOUSANDS = /^\+?[1-9]\d{0,2}(?:[ .]\d{3})+$/

function digitBoundsOf(phone: string): [fewest: number, most: number] {
  if (/^(?:\+|00)/.test(phone)) return [8, 17]
  return /^\(?0/.test(phone) ? [9, 12] : [7, 15]
}

/** An amount, a date or the like, whatever it is called. */
function isOtherNumber(value: string, text: string, index: number): boolean {
  const end = index + value.length
  const isAmount = (IN_THOUSANDS.test(value) || /^\+?\d+$/.test(value)) && UNIT.test(text.slice(end, end + 12))
  const isDecimal = /^\+\d+\.\d+$/.test(value) && !/^\+1\.\d{10}$/.test(value)
  const isSizes = value.split(' ').every((part) => Number.isInteger(Math.log2(Number(part))))
  return isAmount || isDecimal || isSizes || [DATE, YEARS, POSTCODE_OR_INVOICE].some((form) => form.test(value))
}

const findByForm = finder(PHONES, (value, text, index) => {
  const { length } = digitsOf(value)
  const [fewest, most] = digitBoundsOf(value)
  const isGain = IN_THOUSANDS.test(value) && length < 10
  const isSsn = /^\d{3}-\d\d-\d{4}$/.test(value)
  return length >= fewest && length <= most && !isGain && !isSsn && !isOtherNumber(value, text, index)
})
const findByLabel = finder(LABELLED, (value, text, index) => !isOtherNumber(value, text, index))

export function findPhones(text: string): Match[] {
  return [...findByForm(text), ...findByLabel(text)]
}
