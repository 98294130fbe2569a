// Runs the command that the arguments name, and turns its ending into an exit status.
import { type Command, CommanderError } from 'commander'
import { EXIT } from './outcome.js'
import { type Backend, createProgram } from './program.js'

/** Gives the exit status. */
export async function runCli(argv: string[], backend: Backend): Promise<number> {
  // A reader such as `head` has had enough, which is no failure.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error
  })
  let status = EXIT.success
  let chosen: Command | undefined
  const program = createProgram(backend, (given) => (status = given))
  program.hook('preAction', (_program, command) => void (chosen = command))

  try {
    await program.parseAsync(argv)
    return status
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.success : EXIT.wrongUsage
    return (await import('./failures.js')).reportFailure(error, chosen?.name() ?? '', chosen?.opts())
  }
}
