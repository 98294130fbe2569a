// Shows a file as an image or a chip. Its content never becomes a document of the console's origin.
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { ANY_BYTES } from '../../text/file-rules.js'
import { parseDataUrl } from '../../text/data-url.js'
import { describeFile, type FoundFile, splitAtFiles } from '../../text/files-in-text.js'

/** The type is always that of plain bytes: a blob has the console's origin, and one of SVG or HTML could run there. */
export function save(content: string | Uint8Array, name: string): void {
  const href = URL.createObjectURL(new Blob([content as BlobPart], { type: ANY_BYTES }))
  Object.assign(document.createElement('a'), { href, download: name }).click()
  URL.revokeObjectURL(href)
}

async function download({ url, mediaType }: FoundFile): Promise<void> {
  const { default: mime } = await import('mime')
  save(parseDataUrl(url)?.bytes ?? url, `file.${mime.getExtension(mediaType) ?? 'bin'}`)
}

/** An `img` runs no script and loads nothing, even of an SVG. One that the browser cannot draw leaves the chip. */
export function FileView({ file }: { file: FoundFile }): VNode {
  const [undrawable, setUndrawable] = useState<string>()
  const [failure, setFailure] = useState<Error>()
  const about = describeFile(file)
  // A page of attempts keeps only the type of the files that it has no room for.
  if (/^[^,]*;abridged=true,$/.test(file.url))
    return <span class="chip">{file.mediaType}, left out to keep this page small</span>
  return (
    <span class="file">
      {file.mediaType.startsWith('image/') && undrawable !== file.url && (
        <img src={file.url} alt={about} onError={() => setUndrawable(file.url)} />
      )}
      <span class="chip">
        {about}
        <button type="button" aria-label={`Download ${about}`} onClick={() => void download(file).catch(setFailure)}>
          Download
        </button>
      </span>
      {failure && (
        <span class="problem" role="alert">
          {failure instanceof SyntaxError ? 'Its base64 is damaged.' : failure.message}
        </span>
      )}
    </span>
  )
}

export function Pieces({ of }: { of: (string | FoundFile)[] }): VNode {
  return <>{of.map((piece) => (typeof piece === 'string' ? piece : <FileView file={piece} />))}</>
}

/** For a short text, such as a hint or an error, that may quote a file. */
export const WithFiles = ({ text = '' }: { text?: string }): VNode => <Pieces of={splitAtFiles(text)} />

export function Attachments({ of = [] }: { of?: string[] }): VNode | null {
  if (of.length === 0) return null
  return (
    <div class="attachments">
      <Pieces of={of.flatMap(splitAtFiles)} />
    </div>
  )
}
