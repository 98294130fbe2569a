// The workflow or gate that a command is given, by its id or its file.
import { StepgateError } from '../client/index.js'
import { DOCUMENT_NAME } from '../definitions/documents.js'
import { parseReference } from '../definitions/references.js'
import { suggest } from '../kernel/wording.js'

/** An id holds no slash. One that ends as a file's name does can be given as `id@revision`. */
export function namesFile(target: string): boolean {
  return /[/\\]/.test(target) || DOCUMENT_NAME.test(target)
}

/** Throws `error` on. When it is about an unknown id, it then says which there are, since no command lists them. */
export async function throwWithChoices(
  error: unknown,
  target: string,
  list: () => AsyncIterable<{ id: string }>,
): Promise<never> {
  if (!(error instanceof StepgateError) || error.status !== 404) throw error
  const { id } = parseReference(target)
  const ids: string[] = []
  for await (const row of list()) ids.push(row.id)
  if (!ids.includes(id)) error.message += `${suggest(id, ids)} A file is given by its path.`
  throw error
}
