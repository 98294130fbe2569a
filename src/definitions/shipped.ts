// Recognises the definitions that ship in config/. Their review is most of the time that loading them takes.
import { realpathSync } from 'node:fs'
import { digest } from '../kernel/ids.js'
import { packagePath } from '../kernel/package.js'
import { isFolder } from './documents.js'

/** The fingerprint of the files that test/cli/own-process.test.ts reviews. It gives the new one when they have changed. */
export const SHIPPED_FINGERPRINT = 'e05217b659315f8c8996c54a7059a351dd122c8d489e4ad11cbba553a9a2c84d'

export function fingerprintOf(files: { digest: string }[]): string {
  const digests = files.map((file) => file.digest)
  return digest(digests.sort().join())
}

export const SHIPPED_FOLDER = packagePath('config')

/** A configuration may name the folder through a link, as in the `node_modules` of some package managers. */
export function isShippedFolder(folder: string): boolean {
  return isFolder(folder) && isFolder(SHIPPED_FOLDER) && realpathSync(folder) === realpathSync(SHIPPED_FOLDER)
}
