import { isOutage } from '../../kernel/errors.js'
import { DEFECT, type Environment, Withdrawn } from '../commands/context.js'
import type { Command } from '../core/pending.js'
import type { DriverDependencies } from '../driver.js'
import type { Landing } from '../runner.js'

/** Runs a command. It rejects when the command has not failed but was cut off, and so must be run again. */
export async function landingOf(
  rootId: string,
  command: Command,
  occasion: Environment,
  { perform, logger }: DriverDependencies,
): Promise<Landing> {
  const { outcome, usage } = await perform(command, occasion).catch((err: unknown) => {
    if (isOutage(err) || err instanceof Withdrawn || occasion.signal().aborted) throw err
    logger.error({ err, executionId: rootId, path: command.path }, 'A command failed unexpectedly')
    return DEFECT
  })
  occasion.signal().throwIfAborted()
  return { outcome, usage, bytes: occasion.stash.bytes }
}
