export const EXIT = { success: 0, failure: 1, wrongUsage: 2, leftWaiting: 3 }

/** Ends a command with its message and no stack. */
export class CommandError extends Error {
  readonly exitStatus: number

  constructor(message: string, exitStatus = EXIT.failure) {
    super(message)
    this.exitStatus = exitStatus
  }
}

export const wrongUsage = (message: string): CommandError => new CommandError(message, EXIT.wrongUsage)

/** Ctrl-C, or Escape at a question. */
export class Interrupted extends Error {}
