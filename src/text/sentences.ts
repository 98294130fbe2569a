// Splitting text into sentences: Unicode's rules, corrected for abbreviations, list markers and wrapped lines.

const segmenter = new Intl.Segmenter('en', { granularity: 'sentence' })
/** The segmenter copies its whole input for each sentence, so it is given this much at a time. */
const PIECE_LENGTH = 1000
/** How much text on each side of a boundary the corrections look at. */
const CONTEXT_LENGTH = 24

const endingIn = (words: string, flags: string): RegExp =>
  new RegExp(String.raw`(?<![\p{L}\p{N}'’°/])(?:${words})\.[*_]*\s*$`, flags)

/** Abbreviations that lead to a name or an example, and so end no sentence. */
const LEADING = endingIn(
  String.raw`mrs?|dr|dra|prof|sra|srta|mme|mlle|messrs|capt|lt|sgt|mt|vs|cf|viz|approx|bzw|ggf|vgl|inkl|e\.g|i\.e|z\. ?b|d\. ?h`,
  'iu',
)
/** Titles that are ordinary words or units in lower case. */
const TITLE = endingIn('Ms|MS|Gen|Col|Rev|Hon|Sen|Rep|Gov|Pres|Fr|Hr|v', 'u')
const BEFORE_NUMBER = endingIn(
  'nos?|nr|figs?|eq|vol|ch|sec|art|pp?|ca?|est|tel|ext|rs|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec',
  'iu',
)
/** Initials and abbreviations that may end a sentence too: the next word decides. */
const AMBIGUOUS = endingIn(
  String.raw`\p{Lu}|[zdu]|(?:\p{L}\.)+\p{L}|Ph\.D|St|Jr|Sr|Inc|Ltd|Co|Corp|Bros|Dept|Ave|etc|al`,
  'u',
)
const OPENING_WORD =
  /^["“*_]*(?:The|This|That|These|Those|There|Then|They|Their|He|His|She|Her|It|Its|We|Our|You|Your|I|My|An?|And|But|So|If|In|On|At|As|For|To|By|With|When|While|What|Who|Why|How|However|After|Please|Do|Is|Are|No|Not|All|Some|Each)(?![\p{L}.])/u
const GERMAN_MONTH = /^(?:Januar|Februar|März|Mai|Juni|Juli|Oktober|Dezember|Jahrhundert)\b/
const AFTER_GERMAN_ARTICLE = /\b(?:[Aa]m|[Ii]m|[Vv]om|[Zz]um|[Dd]e[mnr]) \d\d?\. $/
const LIST_NUMBER = /^[\s>#*_-]*(?:\d{1,3}(?:\.\d{1,3})*|[A-Za-z]|[IVX]{1,4})\.[*_]*\s*$/
/** Footnote marks and closing emphasis after a full stop belong to the sentence that it ends. */
const TRAILER = /(?<=[.!?。！？]["”')]?)(?:[*_]{1,3}(?=\s|$)|(?: ?\\?\[\^?\d[\d, –-]{0,20}\\?\](?!\()){1,20})/g
/** A line break before a small letter is taken for wrapping, unless that letter numbers a list. */
const WRAP = /(?<=[^\s.!?:] ?)\n(?=[ \t]{0,8}\p{Ll}(?![.)]))/gu
/** Unicode looks past a number to the next letter, and so sees no end in "She left. 3 stayed." */
const OPENING_NUMBER = /(?<=\. )[\d$€£]/g
const URL_MARK = /[?!](?=[\w=&/#-])/g

/** `text` with what would mislead the segmenter replaced, and each character still at its index. */
function masked(text: string): string {
  const plain = text
    .replace(TRAILER, (trailer) => ' '.repeat(trailer.length))
    .replace(WRAP, ' ')
    .replace(OPENING_NUMBER, 'X')
    .replace(/:\/\/\S+/g, (url) => url.replace(URL_MARK, '/'))
  // Unicode sees no end before a small letter, which would make one sentence of a text without capitals.
  return /\p{Lu}/u.test(text) ? plain : plain.replace(/(?<=[^.]\. )\p{Ll}/gu, (letter) => 'X'.repeat(letter.length))
}

/** Where Unicode's rules start a new sentence. */
function* boundariesIn(text: string): Generator<number> {
  let start = 0
  while (start < text.length) {
    const piece = text.slice(start, start + PIECE_LENGTH)
    let last = 0
    for (const { index } of segmenter.segment(piece)) {
      if (index > 0) yield start + index
      last = index
    }
    if (start + PIECE_LENGTH >= text.length) return
    // The last sentence may be cut short, so the next piece starts with it, or overlaps the end of a long one.
    start += last || PIECE_LENGTH - CONTEXT_LENGTH
  }
}

function goesOn(before: string, after: string): boolean {
  if (before.includes('\n', before.trimEnd().length)) return false
  // As in: "Why?" she asked.
  if (/[!?]["”’')]\s*$/.test(before)) return /^\p{Ll}/u.test(after)
  if (LIST_NUMBER.test(before) || LEADING.test(before) || TITLE.test(before)) return true
  if (/^[\d$€£]/.test(after) && BEFORE_NUMBER.test(before)) return true
  if (/\d\. $/.test(before)) return GERMAN_MONTH.test(after) || AFTER_GERMAN_ARTICLE.test(before)
  return AMBIGUOUS.test(before) && !OPENING_WORD.test(after)
}

/** Each is trimmed, and holds a letter or a digit. The end of a line ends one too, unless the line was only wrapped. */
export function sentencesOf(text: string): string[] {
  const sentences: string[] = []
  let start = 0
  for (const end of boundariesIn(masked(text))) {
    const before = text.slice(Math.max(start, end - CONTEXT_LENGTH), end)
    if (goesOn(before, text.slice(end, end + CONTEXT_LENGTH))) continue
    sentences.push(text.slice(start, end))
    start = end
  }
  sentences.push(text.slice(start))
  return sentences.map((sentence) => sentence.trim()).filter((sentence) => /[\p{L}\p{N}]/u.test(sentence))
}
