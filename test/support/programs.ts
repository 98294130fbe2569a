import { existsSync } from 'node:fs'
import { homedir, tmpdir } from 'node:os'
import { delimiter, join } from 'node:path'

/** Where .ci/install-peers.sh unpacks the programs that it does not install. */
const UNPACKED = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'stepgate-peers')

/** Not under the home folder, since PostgreSQL runs as another user when the tests run as root. */
const CONDA = ['stepgate-servers', 'stepgate-llama'].map((name) => join(tmpdir(), name, 'bin'))

/** The one that .ci/install-peers.sh makes, since another on PATH would lack `openai` and `langchain-openai`. */
export const PYTHON = process.env.PEER_PYTHON || join(tmpdir(), 'stepgate-python/bin/python')

/** A missing program fails the test, since a skipped one would pass for checked. */
export function findProgram(name: string): string {
  const folders = [
    ...(process.env.PATH ?? '').split(delimiter),
    join(UNPACKED, 'usr/bin'),
    join(UNPACKED, 'usr/sbin'),
    ...CONDA,
  ]
  const path = folders.map((folder) => join(folder, name)).find((candidate) => existsSync(candidate))
  if (!path) throw new Error(`There is no ${name} on PATH. On Debian, .ci/install-peers.sh gets it.`)
  return path
}
