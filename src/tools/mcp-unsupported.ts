// Stepgate sends a tool one request and takes one result. This tells apart the tools that need more than that.
import type { CallToolRequestParams, CallToolResult, Client, RequestOptions } from '@modelcontextprotocol/client'
import { isObject } from '../kernel/json.js'
import { clip } from '../kernel/wording.js'

const ONLY_AS_TASK = 'runs only as an MCP task, and Stepgate does not call tools as tasks.'
const TASKS_EXTENSION = 'io.modelcontextprotocol/tasks'

function needsInput(kinds: string[]): string {
  const asked = clip(kinds.join(', '), 200)
  return `needs more input during the call (\`input_required\`: ${asked}), and Stepgate can give a tool only its arguments.`
}

/** What a server's refusal, or the SDK's of a result, shows that the tool needs. */
async function whyUnsupported(error: unknown): Promise<string | undefined> {
  const { MissingRequiredClientCapabilityError, SdkError, SdkErrorCode, UrlElicitationRequiredError } =
    await import('@modelcontextprotocol/client')
  if (error instanceof UrlElicitationRequiredError) return needsInput(error.elicitations.map(({ url }) => url))
  if (error instanceof MissingRequiredClientCapabilityError) {
    const { extensions = {}, ...others } = error.requiredCapabilities
    if (TASKS_EXTENSION in extensions || 'tasks' in others) return ONLY_AS_TASK
    const inputs = Object.keys(others).filter((name) => ['elicitation', 'sampling', 'roots'].includes(name))
    return inputs.length > 0 ? needsInput(inputs) : undefined
  }
  if (!(error instanceof SdkError)) return undefined
  const { method, resultType } = isObject(error.data) ? error.data : {}
  switch (error.code) {
    case SdkErrorCode.CapabilityNotSupported:
      return needsInput([String(method)])
    case SdkErrorCode.InputRequiredRoundsExceeded:
      return 'kept answering `input_required`, and gave no result.'
    case SdkErrorCode.UnsupportedResultType:
    case SdkErrorCode.InvalidResult:
      return resultType === 'task' ? ONLY_AS_TASK : `gave what is no tool's result: ${clip(error.message, 500)}`
    default:
      return undefined
  }
}

/** Under revision 2025-11-25 only the list says so for certain: servers refuse such a call in several ways. */
async function isListedAsTask(client: Client, call: CallToolRequestParams, options: RequestOptions): Promise<boolean> {
  if (!client.getServerCapabilities()?.tasks) return false
  const listed = await client.listTools({ _meta: call._meta }, options).catch(() => undefined)
  return listed?.tools.find(({ name }) => name === call.name)?.execution?.taskSupport === 'required'
}

/** `refuse` makes the error for a tool that needs more, from words that follow the tool's name. */
export async function callPlainTool(
  client: Client,
  call: CallToolRequestParams,
  options: RequestOptions,
  refuse: (why: string) => Error,
): Promise<CallToolResult> {
  const result = await client.callTool(call, options).catch(async (error: unknown) => {
    const { ProtocolError } = await import('@modelcontextprotocol/client')
    const why = await whyUnsupported(error)
    const wasAnswered = why !== undefined || error instanceof ProtocolError
    if (wasAnswered && (await isListedAsTask(client, call, options))) throw refuse(ONLY_AS_TASK)
    throw why === undefined ? error : refuse(why)
  })
  if (result.isError && (await isListedAsTask(client, call, options))) throw refuse(ONLY_AS_TASK)
  return result
}
