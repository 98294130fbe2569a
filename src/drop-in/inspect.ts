// What is wrong with a request that fits its schema. All of it is found before an execution starts.
import { MOST_PROBLEMS, type Problem, under } from '../kernel/errors.js'
import { Fault } from '../kernel/faults.js'
import type { Job } from '../kernel/job.js'
import { type JsonObject, weighsAtMost } from '../kernel/json.js'
import { quote } from '../kernel/wording.js'
import { isLink } from '../models/attachments.js'
import { type ChatMessage, type ChatPart, fileOf, hasFileOfOtherType } from '../models/relayed.js'
import { inspectSchema } from '../text/inspect-schema.js'
import type { CompletionRequest } from './schema.js'

/** What the receiver of a request can do besides reading text and data URLs. */
export interface Abilities {
  fetchesLinks: boolean
  /** It gets the messages as they are, so a part that Stepgate cannot read may still mean something to it. */
  takesAnyPart: boolean
}

const NO_AUDIO = 'Audio is not supported, since a gate judges text.'
const KNOWN_PARTS = ['text', 'refusal', 'image_url', 'file']

/** The JSON Schema that the answer must fit. */
export function answerSchemaOf({ response_format: format }: CompletionRequest): JsonObject | undefined {
  if (format?.type === 'json_object') return { type: 'object' }
  return format?.type === 'json_schema' ? (format.json_schema?.schema ?? {}) : undefined
}

function problemOfPart(part: ChatPart, { role }: ChatMessage, abilities: Abilities): Problem | undefined {
  const { type } = part
  if (type === 'input_audio') return { path: '/input_audio', message: NO_AUDIO }
  if (!KNOWN_PARTS.includes(type))
    return abilities.takesAnyPart
      ? undefined
      : { path: '/type', message: `This provider takes no ${quote(type)} part.` }
  if (!(type in part)) return { path: `/${type}`, message: `The key ${quote(type)} is required.` }
  if (type === 'text' || type === 'refusal') return undefined
  if (abilities.takesAnyPart && hasFileOfOtherType(part)) return undefined
  const path = type === 'file' ? '/file/file_data' : '/image_url/url'
  try {
    const file = fileOf(part)
    const isLinked = file !== undefined && isLink(file)
    if (abilities.takesAnyPart) return undefined
    if (role !== 'user' && role !== 'tool')
      return { path: '', message: "For this provider, only a user's or a tool's message can have a file." }
    const isOutOfReach = file === undefined || (isLinked && (role !== 'user' || !abilities.fetchesLinks))
    return isOutOfReach ? { path, message: 'Must be a data URL, since this provider cannot fetch it.' } : undefined
  } catch (error) {
    if (error instanceof Fault) return { path, message: error.message }
    throw error
  }
}

function* inspectMessage(message: ChatMessage & { audio?: unknown }, abilities: Abilities): Generator<Problem> {
  const { role, content, audio } = message
  if (audio) yield { path: '/audio', message: NO_AUDIO }
  if (role === 'tool' && !message.tool_call_id)
    yield { path: '/tool_call_id', message: "A tool's message needs the id of the call that it answers." }
  if ((content ?? undefined) === undefined && role !== 'assistant' && role !== 'function')
    yield { path: '/content', message: `A message of the role ${quote(role)} needs content.` }
  for (const [index, part] of Array.isArray(content) ? content.entries() : []) {
    const problem = problemOfPart(part, message, abilities)
    if (problem) yield* under(`/content/${index}`, [problem])
  }
}

function* inspectParameters(request: CompletionRequest): Generator<Problem> {
  const { n, audio, modalities, functions, response_format: format } = request
  if ((n ?? 1) > 1) yield { path: '/n', message: '`n` must be 1: a call gives the one answer that has passed.' }
  if (audio) yield { path: '/audio', message: NO_AUDIO }
  if ([modalities].flat().includes('audio')) yield { path: '/modalities', message: NO_AUDIO }
  if (functions) yield { path: '/functions', message: 'Send `tools` in place of the deprecated `functions`.' }
  if (format?.type !== 'json_schema') return
  const path = '/response_format/json_schema'
  if (!format.json_schema) yield { path, message: 'The key "json_schema" is required.' }
  const problems = inspectSchema(format.json_schema?.schema ?? {}).filter(({ caveat }) => !caveat)
  yield* under(`${path}/schema`, problems)
}

export const inspectRequestJob: Job<{ request: CompletionRequest; abilities: Abilities }, Problem[]> = {
  module: import.meta.url,
  name: 'Reading the request',
  timeLimit: 'checkMs',
  isSmall: ({ request }) => weighsAtMost(request.response_format, 4096) && weighsAtMost(request.messages, 65_536),
  run({ request, abilities }) {
    const problems = [...inspectParameters(request)]
    for (const [index, message] of request.messages.entries()) {
      if (problems.length > 0) break
      problems.push(...under(`/messages/${index}`, [...inspectMessage(message, abilities)].slice(0, MOST_PROBLEMS)))
    }
    return problems
  },
}
