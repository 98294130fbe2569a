// Each release has a folder here, written once by `npm run record-release` and never again.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { gunzipSync, gzipSync } from 'node:zlib'
import { packagePath } from '#src/kernel/package.js'

type Part = 'surface.json' | 'stepgate.db' | 'readings.json' | 'endings.json'

export const RELEASES = readdirSync(packagePath('test/releases')).filter((name) => /^\d/.test(name))

const pathOf = (release: string, part: Part): string => packagePath(`test/releases/${release}/${part}.gz`)

export const readRecord = (release: string, part: Part): Buffer => gunzipSync(readFileSync(pathOf(release, part)))
export const readJsonRecord = <Value>(release: string, part: Part): Value =>
  JSON.parse(String(readRecord(release, part))) as Value

export function writeRecord(release: string, part: Part, content: Buffer | object): void {
  mkdirSync(dirname(pathOf(release, part)), { recursive: true })
  const bytes = content instanceof Buffer ? content : JSON.stringify(content, null, 1)
  writeFileSync(pathOf(release, part), gzipSync(bytes, { level: 9 }), { flag: 'wx' })
}
