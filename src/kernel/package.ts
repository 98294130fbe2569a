import { readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'

/** The path of something that ships with the package, given from its root. */
export function packagePath(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url))
}

export const { version: VERSION } = JSON.parse(readFileSync(packagePath('package.json'), 'utf8')) as { version: string }
