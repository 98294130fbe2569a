// Follows a page of docs/guides/ as its reader would, in an empty folder.
//
// A block whose first line is `# some/file.ext` is saved as that file, and a `bash` block is run, all in the page's order
// and in one shell. In a `bash` block, the lines that begin with `# ` are what it prints, where `…` stands for any text.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { chmodSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { text as readText } from 'node:stream/consumers'
import type { Test } from 'tap'
import { packagePath } from '#src/kernel/package.js'
import { freePort } from '../support/ports.js'
import { bareEnvironment, QUICK_MAIN } from '../support/process.js'
import { writeFiles } from '../support/service.js'

const BLOCK = /^```(\w+)\n([^]*?)^```/gm
const FILE_NAME = /^# ([\w./-]+\.\w+)\n/
/** The page has its reader start the service in a second terminal. Here it runs in the background. */
const SERVE = /^(.*stepgate serve.*?)(?: +#.*)?$/gm
const SERVING = `$1 >> service.log 2>&1 &
until curl -s -o /dev/null "http://127.0.0.1:$STEPGATE_PORT/health"; do kill -0 $! || exit; sleep 0.05; done`

interface Reader {
  /** Text of the page, and what stands in for it: a stand-in's address for the user's service, say. */
  replace?: Record<string, string>
  /** What the reader has before the guide begins, by path. */
  files?: Record<string, string>
  environment?: Record<string, string>
}

function toScript(language: string, block: string): string {
  const [, name] = FILE_NAME.exec(block) ?? []
  if (name) return `mkdir -p "$(dirname ${name})"; cat > ${name} <<'END_OF_FILE'\n${block}END_OF_FILE\n`
  return language === 'bash' ? block.replace(SERVE, SERVING) : ''
}

function printedBy(blocks: string[][]): string[] {
  return blocks.flatMap(([language, block = '']) =>
    language === 'bash' && !FILE_NAME.test(block) ? (block.match(/(?<=^#(?: |$))(?! *$).*/gm) ?? []) : [],
  )
}

function fits(line: string, expected: string): boolean {
  const parts = expected.trim().split('…')
  return new RegExp(`^${parts.map((part) => part.replace(/[^\w ]/g, '\\$&')).join('.*')}$`).test(line.trim())
}

/** Asserts that the commands print what the page says, on either output, and gives the folder that they ran in. */
export async function followGuide(t: Test, name: string, reader: Reader = {}): Promise<string> {
  const port = String(await freePort())
  const replacements = { '127.0.0.1:3000': `127.0.0.1:${port}`, ...reader.replace }
  const page = Object.entries(replacements).reduce(
    (text, [from, to]) => text.replaceAll(from, to),
    readFileSync(packagePath(`docs/guides/${name}.md`), 'utf8'),
  )
  const blocks = [...page.matchAll(BLOCK)].map((match) => match.slice(1))
  const script = blocks.map(([language = '', block = '']) => toScript(language, block)).join('')

  const bin = writeFiles({ stepgate: `#!/bin/sh\nexec '${[process.execPath, ...QUICK_MAIN].join("' '")}' "$@"\n` })
  chmodSync(join(bin, 'stepgate'), 0o755)
  const cwd = writeFiles(reader.files ?? {})
  const env = bareEnvironment({ PATH: `${bin}:${process.env.PATH}`, STEPGATE_PORT: port, ...reader.environment })
  const prelude = `unset NODE_OPTIONS NODE_V8_COVERAGE; exec 2>&1; trap 'jobs -p | xargs -r kill; wait' EXIT\n`
  const shell = spawn('bash', ['-c', prelude + script], { cwd, env, stdio: ['ignore', 'pipe', 'inherit'] })
  t.teardown(() => void shell.kill())
  const [output] = await Promise.all([readText(shell.stdout), once(shell, 'exit')])

  const expected = printedBy(blocks)
  const lines = output.split('\n').filter((line) => line.trim())
  t.strictSame(
    lines.map((line, index) => (fits(line, expected[index] ?? '') ? expected[index] : line)),
    expected,
    'the commands print what the guide says',
  )
  return cwd
}
