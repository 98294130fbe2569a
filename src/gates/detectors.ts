// What `sensitive_data` looks for. Every repeat here is bounded, so a search is linear in the text.

interface Match {
  value: string
  index: number
}

interface Detector {
  label: string
  find: (text: string) => Iterable<Match>
  /** Enough to find the value again, and too little to use it. */
  mask: (value: string) => string
}

/** `accept` gives the value that a match stands for, or nothing for a false alarm. */
function finder(
  patterns: RegExp[],
  accept: (value: string, text: string, index: number) => string | false,
): Detector['find'] {
  return function* (text) {
    const ends = new Set<number>()
    for (const match of patterns.flatMap((pattern) => [...text.matchAll(pattern)])) {
      const candidate = match.groups?.value ?? match[0]
      const end = match.index + match[0].length
      const value = !ends.has(end) && accept(candidate, text, end - candidate.length)
      if (!value) continue
      ends.add(end)
      yield { value, index: end - candidate.length }
    }
  }
}

/** Markdown's emphasis and escapes, invisible signs, wide digits, and typographic hyphens and spaces all hide a form. */
export function withPlainSigns(text: string): string {
  const unmarked = text.replace(/\\(?=[_*.@-])|\*\*|`|(?<!\w)_{1,2}(?=[A-Za-z\d+])|(?<=[A-Za-z\d])_{1,2}(?!\w)/g, '')
  return unmarked
    .replace(/\p{Default_Ignorable_Code_Point}/gu, '')
    .replace(/[\uFF01-\uFF5E\u00A0\u2007\u2009\u202F]/g, (sign) => sign.normalize('NFKC'))
    .replace(/[\u2010-\u2012]/g, '-')
}

const digitsOf = (value: string): string => value.replace(/\D/g, '')
const lastDigits = (count: number) => (value: string) => `****${value.replace(/\W/g, '').slice(-count)}`

// Letters of scripts without spaces are left out, or an address would swallow the sentence around it.
const LETTER = String.raw`\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\d`
const EMAIL = new RegExp(
  String.raw`(?<![${LETTER}_%+])[${LETTER}][${LETTER}._%+-]{0,63}@(?:[${LETTER}-]{1,63}\.){1,8}(?:[A-Za-z]{2,24}|\p{sc=Cyrillic}{2,24})(?![${LETTER}])`,
  'gu',
)
const FILE_ENDING =
  /\.(?:png|jpe?g|gif|svg|webp|avif|ico|css|[cm]?[jt]sx?|json|html?|ya?ml|lock|tgz|patch|service|pdf)$/i

function acceptEmail(value: string, text: string, index: number): string | false {
  const isInUrl = /:\/\/[^\s/@]*$/.test(text.slice(Math.max(index - 200, 0), index))
  const isPackageVersion = /@[v^~]?\d+\.(?:\d|x\b)/.test(value)
  const isLogin = /\b(?:ssh|scp|sftp|rsync) [^\n@]*$/.test(text.slice(Math.max(index - 40, 0), index))
  return !(isInUrl || isLogin || isPackageVersion || FILE_ENDING.test(value) || value.startsWith('git@')) && value
}

/** A number stands alone: it is not the tail of a word, a version, a path or a longer number. */
const ALONE_BEFORE = String.raw`(?<![A-Za-z\d#]|\w[/_-]|\d\.|\d,(?=\d{3}[, .])|=(?!\+))`
const ALONE_AFTER = String.raw`(?:(?=x\d{1,5}\b)|(?![A-Za-z\d]|[.:/_-]\d|-[A-Za-z]))`
const GAP = '[ .-]'
const alone = (pattern: string): RegExp => new RegExp(ALONE_BEFORE + pattern + ALONE_AFTER, 'g')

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
  // Any digits that are called a phone number
  new RegExp(
    String.raw`(?:\b(?:(?:tele)?phone|tel|telefon|mobile|fax|call (?:me|us))\b|тел(?:ефон)?|电话|手机|電話(?:番号)?)(?: (?:number|no|is|at|on)){0,2}["'.:=\s]{1,5}(?<value>\(?\d(?:[ ().-]{0,2}\d){6,14})${ALONE_AFTER}`,
    'gi',
  ),
]
const YEARS = /^(?:19|20)\d\d ?- ?(?:19|20)\d\d$/
const POSTCODE_OR_INVOICE = /^\d{5}-\d{4}$|^0\d-20[0-3]\d-\d{4}$/
const DATE = /^(?:\d\d?[ ./-]\d\d?[ ./-](?:19|20)\d\d|(?:19|20)\d\d[./-]\d\d[./-]\d\d)(?!\d)/

function digitBoundsOf(phone: string): [fewest: number, most: number] {
  if (/^(?:\+|00)/.test(phone)) return [8, 17]
  return /^\(?0/.test(phone) ? [9, 12] : [7, 15]
}

function acceptPhone(value: string): string | false {
  const { length } = digitsOf(value)
  const [fewest, most] = digitBoundsOf(value)
  const isDecimal = /^\+\d+\.\d+$/.test(value) && !/^\+1\.\d{10}$/.test(value)
  const isSizes = value.split(' ').every((part) => Number.isInteger(Math.log2(Number(part))))
  const isOther = isDecimal || isSizes || [DATE, YEARS, POSTCODE_OR_INVOICE].some((form) => form.test(value))
  return length >= fewest && length <= most && !isOther && value
}

const CARDS = [
  /(?<![A-Za-z\d]|\d\.|[\dA-Fa-f]{4}-)\d{13,19}(?![A-Za-z\d]|\.\d|-[\dA-Fa-f]{4})/g,
  // In a lookahead, so that a group of digits before a card cannot take the card's own first groups.
  /(?<![A-Za-z\d]|[\dA-Fa-f]{4}-)(?=(?<grouped>\d{4}([ -])(?:\d{4}\2\d{4}\2\d{1,4}|\d{6}\2\d{4,5}))(?![A-Za-z\d]|-[\dA-Fa-f]{4}))/g,
]
const ISSUERS =
  /^(?:4(?:\d{12}|\d{15}|\d{18})|(?:5[0-8]|2[2-7])\d{14}|3[47]\d{13}|3[0689]\d{12}|35\d{14,17}|6\d{15,18})$/

function hasLuhnDigit(digits: string): boolean {
  const weighted = Array.from(digits, Number)
    .reverse()
    .map((digit, place) => digit * (1 + (place % 2)))
  return weighted.reduce((sum, each) => sum + (each > 9 ? each - 9 : each), 0) % 10 === 0
}

function* findCards(text: string): Generator<Match> {
  let end = 0
  const matches = CARDS.flatMap((pattern) => [...text.matchAll(pattern)]).sort((a, b) => a.index - b.index)
  for (const { 0: whole, groups, index } of matches) {
    const value = groups?.grouped ?? whole
    if (index < end || !ISSUERS.test(digitsOf(value)) || !hasLuhnDigit(digitsOf(value))) continue
    end = index + value.length
    yield { value, index }
  }
}

/** Each country of the IBAN registry, with the length of its numbers. */
const IBAN_LENGTHS = new Map(
  `AD24 AE23 AL28 AT20 AZ28 BA20 BE16 BG22 BH22 BI27 BR29 BY28 CH21 CR22 CY28 CZ24 DE22 DJ27 DK18 DO28 EE20 EG29 ES24
   FI18 FK18 FO18 FR27 GB22 GE22 GI23 GL18 GR27 GT28 HN28 HR21 HU28 IE22 IL23 IQ23 IS26 IT27 JO30 KW30 KZ20 LB28 LC32
   LI21 LT20 LU20 LV21 LY25 MC27 MD24 ME22 MK19 MN20 MR27 MT31 MU30 NI28 NL18 NO15 OM23 PK24 PL28 PS29 PT25 QA29 RO24
   RS22 RU33 SA24 SC31 SD18 SE24 SI19 SK24 SM27 SO23 ST25 SV28 TL23 TN24 TR26 UA29 VA22 VG24 XK20 YE30`
    .split(/\s+/)
    .map((entry) => [entry.slice(0, 2), Number(entry.slice(2))]),
)

function* findIbans(text: string): Generator<Match> {
  for (const { 0: start, index } of text.matchAll(/(?<![A-Za-z\d])[A-Za-z]{2}\d\d/g)) {
    const length = IBAN_LENGTHS.get(start.slice(0, 2).toUpperCase())
    if (length === undefined) continue
    const whole = new RegExp(String.raw`^\w{4}(?:[ -]?[A-Za-z\d]){${length - 4}}(?![A-Za-z\d])`)
    const [value] = whole.exec(text.slice(index, index + 70)) ?? []
    const plain = value?.replace(/[^A-Za-z\d]/g, '') ?? ''
    const number = (plain.slice(4) + plain.slice(0, 4)).replace(/\D/g, (letter) => String(parseInt(letter, 36)))
    if (value && BigInt(number) % 97n === 1n) yield { value, index }
  }
}

const KEY_FORMS = [
  String.raw`sk-(?:ant|proj|svcacct|admin|or)-[\w-]{20,300}`,
  String.raw`sk-[A-Za-z\d]{20,200}`,
  String.raw`[sr]k_(?:live|test)_[A-Za-z\d]{16,200}`,
  String.raw`whsec_[A-Za-z\d+/]{24,200}`,
  String.raw`(?:AKIA|ASIA)[A-Z\d]{16}(?![A-Za-z\d])`,
  String.raw`AIza[\w-]{35}`,
  String.raw`gh[pousr]_[A-Za-z\d]{30,255}`,
  String.raw`github_pat_\w{22,255}`,
  String.raw`glpat-[\w-]{20,100}`,
  String.raw`xox[abeprs]-[A-Za-z\d-]{10,200}`,
  String.raw`(?:(?:npm|hf|gsk)_|xai-)[A-Za-z\d]{30,100}`,
  String.raw`SG\.[\w-]{22}\.[\w-]{43}`,
  String.raw`eyJ[\w-]{10,500}\.eyJ[\w-]{10,4000}\.[\w-]{20,1000}`,
]
const KNOWN_KEY = new RegExp(String.raw`(?<![A-Za-z\d-])(?:${KEY_FORMS.join('|')})`, 'g')
const NAMED_KEY =
  /(?:(?:api|secret|access)[_ -]?(?:key|token)|client[_-]?secret|[a-z][_-]token|auth[_-]?token)(?:["']?\s{0,3}[:=]| is)\s{0,3}["']?(?<value>[\w+/-]{20,200})|\bBearer (?<bearer>[\w+/.-]{24,2000})/gi

function* findKeys(text: string): Generator<Match> {
  const isPlaceholder = (value: string): boolean => /x{8}|your|placeholder/i.test(value)
  const starts = new Set<number>()
  for (const { 0: value, index } of text.matchAll(KNOWN_KEY)) {
    starts.add(index)
    if (!isPlaceholder(value)) yield { value, index }
  }
  for (const { 0: whole, groups, index: start } of text.matchAll(NAMED_KEY)) {
    const value = groups?.value ?? groups?.bearer ?? ''
    const index = start + whole.length - value.length
    // The name of a variable or a function seldom goes from letters to digits and back again.
    const looksRandom = (value.match(/\d[A-Za-z]|[A-Za-z]\d/g)?.length ?? 0) >= 3
    if (looksRandom && !starts.has(index) && !isPlaceholder(value)) yield { value, index }
  }
}

export const DETECTORS = {
  email: {
    label: 'email address',
    find: finder([EMAIL], acceptEmail),
    mask: (value) => `${value.charAt(0)}***@***${value.slice(value.lastIndexOf('.'))}`,
  },
  phone: { label: 'phone number', find: finder(PHONES, acceptPhone), mask: lastDigits(2) },
  credit_card: { label: 'card number', find: findCards, mask: lastDigits(4) },
  iban: { label: 'IBAN', find: findIbans, mask: lastDigits(4) },
  api_key: { label: 'API key', find: findKeys, mask: (value) => `${value.slice(0, 3)}****` },
  private_key: {
    label: 'private key',
    find: finder(
      [/-----BEGIN (?:[A-Z\d]{1,12} ){0,3}PRIVATE KEY(?: BLOCK)?-----|PuTTY-User-Key-File-\d/g],
      (value) => value,
    ),
    mask: () => '****',
  },
} satisfies Record<string, Detector>

export type SensitiveKind = keyof typeof DETECTORS
