import type { Logger } from 'pino'
import type { Program } from '../../workflows/program.js'
import { callerOf, DEFECT, type QueueListener, Withdrawn } from '../commands/context.js'
import type { Perform } from '../commands/perform.js'
import type { Command } from '../core/pending.js'
import type { Landing } from '../runner.js'
import { type ReadValues, Stash } from '../values.js'

interface Dependencies {
  rootId: string
  program: Program
  perform: Perform
  logger: Logger
  read: ReadValues
  onText: (text: string) => void
}

/** One invocation of a command in this process. A call that has been sent outlives its owner, if that is set back. */
export class Invocation {
  readonly command: Command
  readonly stash = new Stash()
  /** The call is with the other side, or has come back. */
  isSent = false
  /** Resolves with nothing if the invocation was cancelled. */
  landing: Promise<Landing | undefined> | undefined
  #isCancelled = false
  /** Made only for a command that asks for its signal. */
  #controller?: AbortController

  constructor(command: Command) {
    this.command = command
  }

  cancel(): void {
    this.#isCancelled = true
    this.#controller?.abort()
  }

  async make(dependencies: Dependencies, queue: QueueListener | undefined): Promise<Landing | undefined> {
    const { rootId, program, perform, logger, read, onText } = dependencies
    const { command, stash } = this
    const { outcome, usage } = await perform(command, {
      program,
      read,
      stash,
      signal: this.#signal,
      onText: (text) => this.#isCancelled || onText(text),
      caller: queue && callerOf(command, rootId, program, queue),
    }).catch((error: unknown) => {
      if (error instanceof Withdrawn) this.cancel()
      if (!this.#isCancelled)
        logger.error({ err: error, executionId: rootId, path: command.path }, 'A command failed unexpectedly')
      return DEFECT
    })
    // Nothing is left to abort, and aborting makes an error with a stack.
    this.#controller = undefined
    return this.#isCancelled ? undefined : { outcome, usage, bytes: stash.bytes }
  }

  readonly #signal = (): AbortSignal => {
    this.#controller ??= new AbortController()
    if (this.#isCancelled) this.#controller.abort()
    return this.#controller.signal
  }
}
