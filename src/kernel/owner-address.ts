// The process that owns a database writes its address beside it, so that others can find it.
import { readFile, rm, writeFile } from 'node:fs/promises'
import { isIPv6 } from 'node:net'

interface OwnerAddress {
  url: string
  /** The process id of a lasting owner. One that serves a single command gives none. */
  pid?: number
}

const fileOf = (databasePath: string): string => `${databasePath}.url`

export function urlOf(host: string, port: number): string {
  return `http://${isIPv6(host) ? `[${host}]` : host}:${port}`
}

/** Listening on every address includes loopback, and only that one can be called. */
export function callableAt(url: string): string {
  return url.replace('//0.0.0.0:', '//127.0.0.1:').replace('//[::]:', '//[::1]:')
}

export function writeOwnerAddress(databasePath: string, { url, pid }: OwnerAddress): Promise<void> {
  return writeFile(fileOf(databasePath), `${callableAt(url)}\n${pid ?? ''}`)
}

export function clearOwnerAddress(databasePath: string): Promise<void> {
  return rm(fileOf(databasePath), { force: true })
}

/** The address may be stale, since a process that was killed leaves it behind. */
export async function readOwnerAddress(databasePath: string): Promise<OwnerAddress | undefined> {
  const [url, pid] = (await readFile(fileOf(databasePath), 'utf8').catch(() => '')).split('\n')
  return url ? { url, pid: Number(pid) || undefined } : undefined
}
