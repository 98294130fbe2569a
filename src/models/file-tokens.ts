// About how many tokens an image or a PDF takes. Providers differ, so the figures lean to the dearest.
import type { Job } from '../kernel/job.js'
import { parseDataUrl } from '../text/data-url.js'
import { PDF, typeOfFile } from './attachments.js'

const PIXELS_PER_TOKEN = 750
/** A small image still takes a whole tile, and a large one is scaled down. */
const [FEWEST_FOR_AN_IMAGE, MOST_FOR_AN_IMAGE] = [300, 4800]
/** A page is read both as text and as a picture. */
const TOKENS_PER_PAGE = 2000

async function tokensOfImage(bytes: Uint8Array): Promise<number> {
  const { width, height } = (await import('image-meta')).imageMeta(bytes)
  return Math.min(Math.max(Math.ceil((width * height) / PIXELS_PER_TOKEN) || 0, FEWEST_FOR_AN_IMAGE), MOST_FOR_AN_IMAGE)
}

async function tokensOfPdf(bytes: Uint8Array): Promise<number> {
  // It takes no Buffer, and would write its warnings to standard output.
  const document = await (await import('unpdf')).getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 })
  const { numPages } = document
  await document.loadingTask.destroy()
  return numPages * TOKENS_PER_PAGE
}

/** A file that cannot be measured counts as one page. Whether it can be read is for the provider to say. */
function tokensOfFile(dataUrl: string): Promise<number> {
  const bytes = parseDataUrl(dataUrl)?.bytes ?? new Uint8Array()
  return (typeOfFile(dataUrl) === PDF ? tokensOfPdf : tokensOfImage)(bytes).catch(() => TOKENS_PER_PAGE)
}

export const fileTokensJob: Job<string, Promise<number>> = {
  module: import.meta.url,
  name: 'Measuring an attachment',
  timeLimit: 'checkMs',
  // A small file can still be made to keep a parser busy.
  isSmall: () => false,
  load: (dataUrl) =>
    typeOfFile(dataUrl) === PDF ? import('unpdf').then((each) => each.getResolvedPDFJS()) : undefined,
  run: tokensOfFile,
}
