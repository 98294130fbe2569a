import { once } from 'node:events'
import { chmod, mkdir, readdir, realpath, rename, rm, stat, statfs } from 'node:fs/promises'
import { basename, extname, join } from 'node:path'
import { Worker } from 'node:worker_threads'
import { ServiceError } from '../kernel/errors.js'
import { messageOf } from '../kernel/wording.js'

const UNFINISHED = '.partial'

/** Copies the database in a thread, so that requests and commits go on meanwhile. */
export class Backups {
  readonly #source: string
  readonly #folder: string
  readonly #prefix: string
  #last: Promise<unknown> = Promise.resolve()

  constructor({ path, backups }: { path: string; backups: string }) {
    this.#source = path
    this.#folder = backups
    this.#prefix = `${basename(path, extname(path))}-`
  }

  /** Backups run one at a time. A file has its final name only once it is whole. */
  readonly create = (): Promise<{ path: string; bytes: number }> => {
    const backup = this.#last.then(() => this.#write())
    this.#last = backup.catch(() => {})
    return backup
  }

  async #write(): Promise<{ path: string; bytes: number }> {
    const path = join(this.#folder, `${this.#prefix}${new Date().toISOString().replaceAll(':', '-')}.db`)
    try {
      await mkdir(this.#folder, { recursive: true, mode: 0o700 })
      await this.#removeUnfinished()
      const [main, journal, { bavail, bsize }] = await Promise.all([
        stat(this.#source),
        stat(`${await realpath(this.#source)}-wal`),
        statfs(this.#folder),
      ])
      const size = main.size + journal.size
      // Finding out by filling the disk would make the service's own commits fail.
      if (bavail * bsize < size) throw new Error(`It needs ${size} bytes, and ${bavail * bsize} are free`)
      const workerData = { source: this.#source, destination: path + UNFINISHED }
      const thread = new Worker(new URL('backup-thread.js', import.meta.url), { workerData })
      thread.unref()
      await once(thread, 'exit')
      await chmod(path + UNFINISHED, 0o600)
      await rename(path + UNFINISHED, path)
      return { path, bytes: (await stat(path)).size }
    } catch (cause) {
      await this.#removeUnfinished().catch(() => {})
      const message = `No backup could be written to ${this.#folder}. ${messageOf(cause)}.`
      throw new ServiceError('DATABASE_ERROR', message, { cause })
    }
  }

  async #removeUnfinished(): Promise<void> {
    for (const name of await readdir(this.#folder))
      if (name.startsWith(this.#prefix) && name.includes(UNFINISHED)) await rm(join(this.#folder, name))
  }
}
