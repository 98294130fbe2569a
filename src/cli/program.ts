import { Command, CommanderError } from 'commander'
import { StartupError } from '../kernel/errors.js'
import { VERSION } from '../kernel/package.js'
import { mcp } from './mcp.js'
import { type CreateService, serve } from './serve.js'

const EXIT = { success: 0, failure: 1, wrongUsage: 2 }

/** Gives the exit status. */
export async function runCli(argv: string[], createService: CreateService): Promise<number> {
  const program = new Command('stepgate')
    .description('Runs multi-step LLM workflows, and lets nothing through until it has passed a quality gate.')
    .version(VERSION)
    .exitOverride()
  const commands = [
    ['serve', 'run the service', serve],
    ['mcp', 'speak MCP on standard input and output, for an AI client', mcp],
  ] as const
  for (const [name, description, run] of commands) {
    program
      .command(name)
      .description(description)
      .option('-c, --config <file>', 'a YAML or JSON configuration (default: $STEPGATE_CONFIG, or none)')
      .action(({ config }: { config?: string }) => run(config, createService))
  }

  try {
    await program.parseAsync(argv)
    return EXIT.success
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.success : EXIT.wrongUsage
    if (!(error instanceof StartupError)) throw error
    process.stderr.write(`Stepgate cannot start.\n${error.message}\n`)
    return EXIT.failure
  }
}
