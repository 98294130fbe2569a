import { loadConfiguration } from '../configuration/load.js'
import { EXIT, wrongUsage } from './outcome.js'
import { print } from './terminal.js'

export type CopyDatabase = (
  sqlitePath: string,
  postgresUrl: string,
  report: (table: string, copied: number, total: number) => void,
) => Promise<void>

export async function copy({ from, to }: { from: string; to: string }, copyDatabase: CopyDatabase): Promise<number> {
  // One variable would otherwise stand for both databases.
  const environment = { ...process.env, STEPGATE_DATABASE: undefined }
  const [source, target] = [loadConfiguration(from, environment).database, loadConfiguration(to, environment).database]
  if (source.url || !target.url)
    throw wrongUsage('--from takes a configuration on SQLite, and --to one with `database.url`.')
  await copyDatabase(source.path, target.url, (table, copied, total) => {
    if (process.stderr.isTTY || copied === total)
      process.stderr.write(`${table}: ${copied} of ${total} rows${copied === total ? '\n' : '\r'}`)
  })
  print(
    `Copied ${source.path}. Its unfinished executions go on when an instance starts; do not start the SQLite service again.`,
  )
  return EXIT.success
}
