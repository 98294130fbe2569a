import { ConnectionError, createResponseEnvelopeBuilder, ErrorCode, StepgateError } from '../client/index.js'
import { describeProblem, type Problem, StartupError } from '../kernel/errors.js'
import { CommandError, EXIT } from './outcome.js'
import { printJson, tell } from './terminal.js'

/** The places in a request that an option fills. Whoever typed the option has not seen the request. */
const OPTIONS: [place: RegExp, option: string][] = [
  [/^\/inputs\//, '--input '],
  [/^\/labels\//, '--label '],
  [/^(?:\/executionOptions)?\/model$/, '--model'],
  [/^\/variants\/\d+\/model$/, '--model'],
  [/^\/repeat$/, '--repeat'],
  [/^\/tools\/\d+$/, '--server'],
  [/^(?:\/filter)?\/(status|since|until|q|label)(?:\/\d+)?$/, '--$1'],
  [/^(?:\/filter)?\/errorKind$/, '--error-kind'],
  [/^\/groupBy$/, '--group-by'],
]

/** What the command was given. */
export interface GivenOptions {
  json?: boolean
  workflowId?: string
}

function describeAsTyped({ path, message }: Problem, { workflowId }: GivenOptions): string {
  // Some commands take the workflow as an argument, and have no such option.
  if (workflowId !== undefined && /^(?:\/filter)?\/workflowId$/.test(path)) return `--workflow: ${message}`
  const typed = OPTIONS.reduce((worded, [place, option]) => worded.replace(place, option), path)
  return describeProblem({ path: typed, message })
}

export function explain({ status, message, details, envelope }: StepgateError, options: GivenOptions = {}): string {
  if (status === 500) return `${message}\nerror_id: ${envelope.error_id}`
  if (status === 401) return `${message} This command sends what is in STEPGATE_API_KEY.`
  const [first] = details
  // The message is the first problem, unless it has something else to say.
  const isInDetails = details.length > 1 || (first && message === describeProblem(first))
  return isInDetails ? details.map((each) => describeAsTyped(each, options)).join('\n') : message
}

/** Gives the exit status. What is not the user's to mend is thrown on, with its stack. */
export function reportFailure(error: unknown, command: string, options: GivenOptions = {}): number {
  const { json } = options
  if (error instanceof StepgateError) {
    if (json) printJson(error.envelope)
    tell(explain(error, options))
    return EXIT.failure
  }
  if (!(error instanceof CommandError || error instanceof StartupError || error instanceof ConnectionError)) throw error
  const isLost = error instanceof ConnectionError
  const [code, type] = isLost
    ? [ErrorCode.UNAVAILABLE, 'ServerError']
    : [ErrorCode.VALIDATION_FAILED, 'ValidationError']
  if (json) printJson(createResponseEnvelopeBuilder(command).createErrorEnvelope(code, error.message, type, [], isLost))
  tell(command === 'serve' || command === 'mcp' ? `Stepgate cannot start.\n${error.message}` : error.message)
  return error instanceof CommandError ? error.exitStatus : EXIT.failure
}
