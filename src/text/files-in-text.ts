// Finds the files in a text that a person is about to see, so that nobody is shown their base64.
import { mediaTypeOfDataUrl, parseDataUrl } from './data-url.js'
import { essenceOf } from './media-type.js'

export interface FoundFile {
  url: string
  /** As it stands in the text, which may have wrapped it into lines. */
  written: string
  /** Without parameters. */
  mediaType: string
  size: number
}

const START = /\bdata:[^,"\n]{0,500}?;base64,(?=[A-Za-z\d+/])/gi
const DIGITS = /[A-Za-z\d+/%]*={0,2}/y
/** A line break, also as JSON writes it. */
const BREAK = /\r?\n|(?:\\r)?\\n/y
/** The widths at which encoders wrap base64. */
const WRAP_WIDTHS = [60, 64, 76]

function matchAt(pattern: RegExp, text: string, index: number): string {
  pattern.lastIndex = index
  return pattern.exec(text)?.[0] ?? ''
}

function base64At(text: string, start: number): { digits: string; end: number } {
  let line = matchAt(DIGITS, text, start)
  const width = WRAP_WIDTHS.find((each) => each === line.length)
  let [digits, end] = [line, start + line.length]
  while (line.length === width && !line.endsWith('=')) {
    const gap = matchAt(BREAK, text, end).length
    line = gap > 0 ? matchAt(DIGITS, text, end + gap) : ''
    if (line === '' || line.length % 4 !== 0) break
    digits += line
    end += gap + line.length
  }
  return { digits, end }
}

/** A text that is one data URL without base64. Within a longer text, nothing would tell where that ends. */
function asPlainFile(text: string): FoundFile | undefined {
  const file = /^data:[\w.+-]+\/[^,]{1,500}(?<!;base64),/i.test(text) ? parseDataUrl(text) : undefined
  return file && { url: text, written: text, mediaType: essenceOf(file.mediaType), size: file.bytes.length }
}

/** The files, and the text between them. Of a file that a message has cut short, only the head is left. */
export function splitAtFiles(text: string): (string | FoundFile)[] {
  const whole = asPlainFile(text)
  if (whole) return [whole]
  const pieces: (string | FoundFile)[] = []
  let done = 0
  for (const { 0: found, index } of text.matchAll(START)) {
    const head = found.slice(found.toLowerCase().lastIndexOf('data:'))
    const start = index + found.length - head.length
    const mediaType = mediaTypeOfDataUrl(head)
    if (mediaType === undefined || start < done) continue
    const { digits, end } = base64At(text, start + head.length)
    const size = Math.floor(((digits.length - (digits.slice(-2).split('=').length - 1)) * 3) / 4)
    const file = { url: head + digits, written: text.slice(start, end), mediaType: essenceOf(mediaType), size }
    pieces.push(text.slice(done, start), text[end] === '…' ? head : file)
    done = end
  }
  return [...pieces, text.slice(done)].filter((piece) => piece !== '')
}

export function replaceFiles(text: string, replace: (file: FoundFile) => string): string {
  return splitAtFiles(text)
    .map((piece) => (typeof piece === 'string' ? piece : replace(piece)))
    .join('')
}

export function describeSize(bytes: number): string {
  if (bytes < 1000) return bytes === 1 ? '1 byte' : `${bytes} bytes`
  return bytes < 999_950 ? `${Number((bytes / 1e3).toFixed(1))} kB` : `${Number((bytes / 1e6).toFixed(1))} MB`
}

export const describeFile = ({ mediaType, size }: Pick<FoundFile, 'mediaType' | 'size'>): string =>
  `${mediaType}, ${describeSize(size)}`

/** Each file becomes its type and size, as in `[image/png, 5 MB]`. */
export const nameFiles = (text: string): string => replaceFiles(text, (file) => `[${describeFile(file)}]`)

const LABEL = /\[file \d+: [^\]\n]{1,300}\]/g

export interface Editable {
  /** Has a label, such as `[file 1: image/png, 5 MB]`, in the place of each file. */
  text: string
  files: Map<string, FoundFile>
  /** Puts the files back where their labels still are. */
  restore: (edited: string) => string
}

export function toEditable(original: string): Editable {
  const files = new Map<string, FoundFile>()
  const taken = new Set(original.match(LABEL))
  let number = 0
  const text = replaceFiles(original, (file) => {
    let label: string
    do label = `[file ${++number}: ${describeFile(file)}]`
    while (taken.has(label))
    files.set(label, file)
    return label
  })
  return { text, files, restore: (edited) => edited.replace(LABEL, (label) => files.get(label)?.written ?? label) }
}

/** For a text that arrives in pieces, where a file's size is not known in time. Its base64 becomes "…". */
export function base64Dropper(): (piece: string) => string {
  const mark = ';base64,'
  let tail = ''
  return (piece) => {
    const alreadyShown = tail === mark ? mark.length + 1 : tail.length
    const shown = (tail + piece).replace(/;base64,[A-Za-z\d+/=]*/g, `${mark}…`)
    tail = shown.endsWith(`${mark}…`) ? mark : shown.slice(1 - mark.length)
    return shown.slice(alreadyShown)
  }
}
