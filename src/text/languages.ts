// Telling a text's language: first by its script, and where languages share one, by franc's profiles of trigrams.

/** The ISO 639-1 codes written in each script. After a colon stand franc's names for the language and its varieties. */
const CODES_BY_SCRIPT = {
  Latin: `af:afr az:azj bs:bos ca:cat cs:ces da:dan de:deu en:eng es:spa et:ekk fi:fin fr:fra ha:hau hr:hrv hu:hun
    id:ind ig:ibo it:ita jv:jav ln:lin lt:lit lv:lvs mg:plt ms:zlm nb:nob nl:nld nn:nno no:nob,nno om pl:pol pt:por
    ro:ron rw:kin sk:slk sl:slv so:som sq:als sr:srp su:sun sv:swe sw:swh tl:tgl tr:tur uz:uzn vi:vie xh:xho yo:yor zu:zul`,
  Cyrillic: 'be:bel bg:bul kk:kaz ky:kir mk:mkd mn:khk ru:rus sr:srp tg:tgk uk:ukr uz:uzn',
  Arabic: 'ar:arb fa:pes,prs pa:skr ps:pbu sd ug:uig ur:urd',
  Devanagari: 'hi:hin mr:mar ne:npi',
  Ethiopic: 'am:amh ti:tir',
  Bengali: 'bn as',
  Han: 'zh ja',
  Armenian: 'hy',
  Georgian: 'ka',
  Greek: 'el',
  Gujarati: 'gu',
  Gurmukhi: 'pa',
  Hangul: 'ko',
  Hebrew: 'he',
  Kannada: 'kn',
  Khmer: 'km',
  Lao: 'lo',
  Malayalam: 'ml',
  Myanmar: 'my',
  Oriya: 'or',
  Sinhala: 'si',
  Tamil: 'ta',
  Telugu: 'te',
  Thai: 'th',
}

const KANA = String.raw`\p{sc=Hiragana}\p{sc=Katakana}ー`
const wordsIn = (words: string): RegExp => new RegExp(`(?<= )(?:${words.replaceAll(' ', '|')})(?= )`, 'giu')

/** The letters or words that give away a language for which franc has no profile, and their least share of a text. */
const MARKERS: Record<string, [sign: RegExp, share: number]> = {
  ja: [new RegExp(`[${KANA}]`, 'gu'), 0.05],
  as: [/[ৰৱ]/g, 0.01],
  sd: [/[ڪٻڏٿڻڳٽڌڀٺڄڃڇڊڙڦ]/g, 0.02],
  om: [
    wordsIn(
      'kanaaf keenya keessan irra itti keessa keessatti irratti irraa isaa isaan waan qaba garuu akkasumas yookiin',
    ),
    0.005,
  ],
}

/** Common words of one language that the others here lack. They settle what the trigrams leave open. */
const COMMON_WORDS: Record<string, RegExp> = {
  en: wordsIn('the and with that this you your are have from it be'),
  de: wordsIn('und ist nicht mit für wir sie ein eine auf wird ich zu von'),
  nl: wordsIn('het een van niet voor zijn wij uw wordt ik naar'),
  fr: wordsIn('et est pour vous nous une dans avec pas votre du au'),
  it: wordsIn('che di è della per non sono gli nel questo'),
  es: wordsIn('y el los las muy pero usted hemos puede cuando hay gracias'),
  pt: wordsIn('não uma um em com você é ao seu os são pela pelo'),
  hi: wordsIn('है हैं में और नहीं से लिए'),
  mr: wordsIn('आहे आहेत आणि नाही आम्ही मध्ये साठी किंवा'),
  ne: wordsIn('छ छन् र पनि लागि छैन हामी'),
  ru: wordsIn('что это мы вы как если его был'),
  uk: wordsIn('що це ми і та як якщо або є'),
}

/** Languages that are too alike to be told apart reliably. Each passes for the others of its group. */
const ALIKE = [
  ['id', 'ms'],
  ['bs', 'hr', 'sr'],
  ['da', 'nb', 'nn', 'no'],
  ['xh', 'zu'],
]

/** How many letters a character is worth, in the scripts where it is a syllable or a word. */
const WEIGHTS: Record<string, number> = { Han: 3, Hangul: 2, Ethiopic: 2 }
const FEWEST_LETTERS = 30
/** Names and technical terms are in Latin letters in any language, so another script counts from this share on. */
const LEAST_SHARE_BESIDE_LATIN = 0.35
const [SAMPLE_PARTS, PART_LENGTH] = [7, 100]

const SCRIPTS = Object.entries(CODES_BY_SCRIPT).map(([name, codes]) => ({
  name,
  run: new RegExp(String.raw`[\p{sc=${name}}${name === 'Han' ? KANA : ''}][\p{sc=${name}}\p{M}]*`, 'gu'),
  languages: codes.split(/\s+/).map((entry) => {
    const [code = '', ...profiles] = entry.split(/[:,]/)
    return { code, profiles }
  }),
}))
type Script = (typeof SCRIPTS)[number]

export const LANGUAGE_CODES = [...new Set(SCRIPTS.flatMap(({ languages }) => languages.map(({ code }) => code)))].sort()

let franc: typeof import('franc') | undefined

export async function loadLanguages(): Promise<void> {
  franc ??= await import('franc')
}

export function nameOfLanguage(code: string): string {
  return new Intl.DisplayNames('en', { type: 'language' }).of(code) ?? code
}

/** Words from all over the text, so that its opening does not decide alone. */
function sampleOf(text: string): string {
  const words = text.replace(/[^\p{L}\p{M}]{2,}|[^\p{L}\p{M} ]/gu, ' ')
  if (words.length <= SAMPLE_PARTS * PART_LENGTH) return words
  const stride = Math.floor(words.length / SAMPLE_PARTS)
  return Array.from({ length: SAMPLE_PARTS }, (_, part) =>
    words.slice(part * stride, part * stride + PART_LENGTH),
  ).join(' ')
}

/** How far below the best score a language is still likely. Chance weighs more in a short text. */
function toleranceAt(length: number): number {
  return 0.005 + 8 / length
}

function likelyAmong(languages: Script['languages'], words: string): string[] {
  if (!franc) throw new Error('A language was sought before loadLanguages')
  for (const { code } of languages) {
    const [sign, share = 0] = MARKERS[code] ?? []
    if (sign && (words.match(sign)?.length ?? 0) >= Math.max(2, share * words.length)) return [code]
  }
  const only = languages.flatMap(({ profiles }) => profiles)
  if (only.length === 0) return languages.slice(0, 1).map(({ code }) => code)
  const close = franc
    .francAll(words, { only })
    .filter(([, score]) => score >= 1 - toleranceAt(words.length))
    .flatMap(([profile]) => languages.filter(({ profiles }) => profiles.includes(profile)).map(({ code }) => code))
  const uses = close.map((code) => COMMON_WORDS[code] && (words.match(COMMON_WORDS[code])?.length ?? 0))
  const most = Math.max(...uses.map((each) => each ?? 0))
  return close.filter((_, index) => most < 2 || 3 * (uses[index] ?? most) >= most)
}

/** The languages that `text` may well be in, likeliest first: none for an unknown one, and no list if it is too short. */
export function likelyLanguagesOf(text: string): string[] | undefined {
  const sample = sampleOf(text)
  let unknown = sample.replaceAll(' ', '').length
  const found = SCRIPTS.map(({ name, run, languages }) => {
    const runs = sample.match(run) ?? []
    const { length } = runs.join('')
    unknown -= length
    return { name, languages, words: ` ${runs.join(' ')} `, letters: length * (WEIGHTS[name] ?? 1) }
  }).sort((a, b) => b.letters - a.letters)
  const all = found.reduce((sum, { letters }) => sum + letters, unknown)
  if (all < FEWEST_LETTERS) return undefined
  if (unknown > all / 2) return []
  const likely = found
    .filter(({ name, letters }, rank) => rank === 0 || (name !== 'Latin' && letters >= LEAST_SHARE_BESIDE_LATIN * all))
    .flatMap(({ languages, words }) => likelyAmong(languages, words))
  return [...new Set([...likely, ...ALIKE.filter((group) => group.some((code) => likely.includes(code))).flat()])]
}
