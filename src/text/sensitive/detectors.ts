// What `sensitive_data` looks for. Every repeat here is bounded, so a search is linear in the text.
import { isIPv4, isIPv6 } from 'node:net'
import { digitsOf, finder, type Match } from './matches.js'
import { findPhones } from './phones.js'

interface Detector {
  label: string
  find: (text: string) => Iterable<Match>
  /** Enough to find the value again, and too little to use it. */
  mask: (value: string) => string
}

const lastDigits = (count: number) => (value: string) => `****${value.replace(/\W/g, '').slice(-count)}`

// Letters of scripts without spaces are left out, or an address would swallow the sentence around it.
const LETTER = String.raw`\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\d`
const EMAIL = new RegExp(
  String.raw`(?<![${LETTER}_%+])[${LETTER}][${LETTER}._%+-]{0,63}@(?:[${LETTER}-]{1,63}\.){1,8}(?:[A-Za-z]{2,24}|\p{sc=Cyrillic}{2,24})(?![${LETTER}])`,
  'gu',
)
const FILE_ENDING =
  /\.(?:png|jpe?g|gif|svg|webp|avif|ico|css|[cm]?[jt]sx?|json|html?|ya?ml|lock|tgz|patch|service|pdf)$/i

function acceptEmail(value: string, text: string, index: number): boolean {
  const isInUrl = /:\/\/[^\s/@]*$/.test(text.slice(Math.max(index - 200, 0), index))
  const isPackageVersion = /@[v^~]?\d+\.(?:\d|x\b)/.test(value)
  const isLogin = /\b(?:ssh|scp|sftp|rsync) [^\n@]*$/.test(text.slice(Math.max(index - 40, 0), index))
  return !(isInUrl || isLogin || isPackageVersion || FILE_ENDING.test(value) || value.startsWith('git@'))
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

const KEY_HEADING = /-----BEGIN (?:[A-Z\d]{1,12} ){0,3}PRIVATE KEY(?: BLOCK)?-----|PuTTY-User-Key-File-\d/g
/** Up to the key's last line, but never past another key's first. A key that was cut short ends with its Base64. */
const KEY_BODY =
  /(?:(?!-----|PuTTY-User)[^]){0,20000}?(?:-----END [A-Z\d ]{1,60}-----|Private-MAC: [\da-f]{1,128})|(?:(?:\s|\\n){0,20}[A-Za-z\d+/=]{16,100}(?![-\w]))(?:(?:\s|\\n){1,20}[A-Za-z\d+/=]{16,100}){0,300}/y

function* findPrivateKeys(text: string): Generator<Match> {
  for (const { 0: value, index } of text.matchAll(KEY_HEADING)) {
    KEY_BODY.lastIndex = index + value.length
    yield { value, index, end: index + value.length + (KEY_BODY.exec(text)?.[0].length ?? 0) }
  }
}

const SSNS = [
  /(?<![A-Za-z\d]|\w[/-]|\d\.)\d{3}([ -])\d\d\1\d{4}(?![A-Za-z\d]|[./-]\d)(?<!\d \d{3} \d\d \d{4}| \d{4}(?= \d))/g,
  /\b(?:ssn|social security)(?: (?:number|no|is)){0,2}["'.:=#\s]{1,5}(?<value>\d{3}[ .-]?\d\d[ .-]?\d{4})(?![A-Za-z\d]|[.-]\d)/gi,
]
/** No number is issued with a part of zeros, or with 666 or 900 and above as its first part. */
const isIssuedSsn = (value: string): boolean => /^(?!000|666|9)\d{3}(?!00)\d\d(?!0000)/.test(digitsOf(value))

const IPV4 = String.raw`\d{1,3}(?:\.\d{1,3}){3}`
const IP_ADDRESSES = [
  new RegExp(String.raw`(?<![A-Za-z\d]|\d\.)${IPV4}(?![A-Za-z\d]|\.\d)`, 'g'),
  new RegExp(
    String.raw`(?<!\w|::|\b[\da-f]{1,4}:)(?:[\da-f]{0,4}:){2,8}(?:${IPV4}|[\da-f]{1,4}|(?<=::))(?!\w|:[\da-f:]|\.\d)`,
    'gi',
  ),
]

function acceptIpAddress(value: string, text: string, index: number): boolean {
  const before = text.slice(Math.max(index - 12, 0), index)
  if (isIPv4(value)) return !/(?:version|\bsection|§)["':= ]{0,4}$/i.test(before)
  // Code has the same form, as in `Face::add` and `items[1::2]`.
  const isCode = !/\d/.test(value) || (/[\w)\]]\[$/.test(before) && /^\d*::\d*$/.test(value))
  return isIPv6(value) && !isCode
}

export const DETECTORS = {
  email: {
    label: 'email address',
    find: finder([EMAIL], acceptEmail),
    mask: (value) => `${value.charAt(0)}***@***${value.slice(value.lastIndexOf('.'))}`,
  },
  phone: { label: 'phone number', find: findPhones, mask: lastDigits(2) },
  credit_card: { label: 'card number', find: findCards, mask: lastDigits(4) },
  iban: { label: 'IBAN', find: findIbans, mask: lastDigits(4) },
  api_key: { label: 'API key', find: findKeys, mask: (value) => `${value.slice(0, 3)}****` },
  private_key: { label: 'private key', find: findPrivateKeys, mask: () => '****' },
  us_ssn: { label: 'Social Security number', find: finder(SSNS, isIssuedSsn), mask: lastDigits(2) },
  ip_address: { label: 'IP address', find: finder(IP_ADDRESSES, acceptIpAddress), mask: lastDigits(2) },
} satisfies Record<string, Detector>

export type SensitiveKind = keyof typeof DETECTORS

export const SENSITIVE_KINDS = Object.keys(DETECTORS) as SensitiveKind[]
/** The others must be asked for, since order numbers and versions have their forms. */
export const DEFAULT_KINDS: SensitiveKind[] = ['email', 'phone', 'credit_card', 'iban', 'api_key', 'private_key']
