import { DOCUMENT_NAME } from '../definitions/documents.js'

/** An id holds no slash. One that ends as a file's name does can be given as `id@revision`. */
export function namesFile(target: string): boolean {
  return /[/\\]/.test(target) || DOCUMENT_NAME.test(target)
}
