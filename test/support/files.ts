// Files that are made up on the spot, as data URLs.
import { createCipheriv } from 'node:crypto'

export const dataUrlOf = (type: string, bytes: Buffer | string): string =>
  `data:${type};base64,${Buffer.from(bytes).toString('base64')}`

/** The same each time, and with no stretch repeated. */
function noise(length: number): Buffer {
  return createCipheriv('aes-128-ctr', Buffer.alloc(16), Buffer.alloc(16)).update(Buffer.alloc(length))
}

/** The header of a PNG, which is all that says its size. */
export function pngOf(width: number, height: number, padding = 0): string {
  const header = Buffer.from('89504e470d0a1a0a0000000d49484452' + '00'.repeat(8) + '0802000000', 'hex')
  header.writeUInt32BE(width, 16)
  header.writeUInt32BE(height, 20)
  return dataUrlOf('image/png', Buffer.concat([header, noise(padding)]))
}

/** Blank pages, and a stream of `padding` bytes that stands for a scan. */
export function pdfOf(pages: number, padding = 0): string {
  const kids = Array.from({ length: pages }, (_, index) => `${index + 4} 0 R`)
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    `<< /Type /Pages /Count ${pages} /Kids [${kids.join(' ')}] >>`,
    `<< /Length ${padding} >>\nstream\n${noise(padding).toString('latin1')}\nendstream`,
    ...kids.map(() => '<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] >>'),
  ]
  let text = '%PDF-1.4\n'
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`
  for (const [index, object] of objects.entries()) {
    table += `${String(text.length).padStart(10, '0')} 00000 n \n`
    text += `${index + 1} 0 obj\n${object}\nendobj\n`
  }
  const trailer = `trailer\n<< /Size ${objects.length + 1} /Root 1 0 R >>\nstartxref\n${text.length}\n%%EOF\n`
  return dataUrlOf('application/pdf', Buffer.from(text + table + trailer, 'latin1'))
}
