// The process that owns a database writes its address beside it, so that others can find it.
import { readFile, rm, writeFile } from 'node:fs/promises'

const fileOf = (databasePath: string): string => `${databasePath}.url`

export function writeOwnerAddress(databasePath: string, url: string): Promise<void> {
  // Listening on every address includes loopback, and only that one can be called.
  return writeFile(fileOf(databasePath), url.replace('//0.0.0.0:', '//127.0.0.1:').replace('//[::]:', '//[::1]:'))
}

export function clearOwnerAddress(databasePath: string): Promise<void> {
  return rm(fileOf(databasePath), { force: true })
}

/** It can be believed only while another process holds the database. */
export function readOwnerAddress(databasePath: string): Promise<string | undefined> {
  return readFile(fileOf(databasePath), 'utf8').then(
    (url) => url || undefined,
    () => undefined,
  )
}
