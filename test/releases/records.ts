// Each release has a folder here, written once by `npm run record-release` and never again.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { gunzipSync, gzipSync } from 'node:zlib'
import { packagePath } from '#src/kernel/package.js'

export const RELEASES = readdirSync(packagePath('test/releases')).filter((name) => /^\d/.test(name))

export const releasesSince = (first: string): string[] =>
  RELEASES.filter((release) => release.localeCompare(first, 'en', { numeric: true }) >= 0)

const pathOf = (release: string, part: string): string => packagePath(`test/releases/${release}/${part}.gz`)

export const readRecord = (release: string, part: string): Buffer => gunzipSync(readFileSync(pathOf(release, part)))
export const readJsonRecord = <Value>(release: string, part: string): Value =>
  JSON.parse(String(readRecord(release, part))) as Value

export function writeRecord(release: string, part: string, content: Buffer | object): void {
  mkdirSync(dirname(pathOf(release, part)), { recursive: true })
  const bytes = content instanceof Buffer ? content : JSON.stringify(content, null, 1)
  writeFileSync(pathOf(release, part), gzipSync(bytes, { level: 9 }), { flag: 'wx' })
}
