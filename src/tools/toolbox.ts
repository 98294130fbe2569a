// The tools that one model call may use, and what becomes of the calls that it makes.
import type { Dispatchable } from '../executions/core/stored.js'
import { Fault } from '../kernel/faults.js'
import { isObject, toText } from '../kernel/json.js'
import type { Message, ToolCall } from '../kernel/shapes.js'
import { quote, suggest } from '../kernel/wording.js'
import { IMAGE_TYPES, typeOfFile, withAttachments } from '../models/attachments.js'
import type { Bounds } from './caller.js'
import type { McpServers } from './mcp-servers.js'
import type { Tool } from './schema.js'

const LONGEST_NAME = 64

/** By the name that the model knows each by. */
export type Toolbox = Map<string, Tool>

/** The server of an entry such as `server` or `server/tool`. */
export function serverOf(entry: string): string {
  return entry.replace(/\/.*/s, '')
}

/** `server/tool`, or the name of a lent workflow, which has no server. */
export function nameOfCall({ server, tool }: { server?: string; tool: string }): string {
  return server ? `${server}/${tool}` : tool
}

/** Providers take letters, digits, `_` and `-`, and Gemini wants a letter or `_` first. */
export function freeName(wanted: string, taken: Toolbox): string {
  const plain = wanted.replace(/[^\w-]/g, '_').replace(/^(?![A-Za-z_])/, '_')
  let free = plain.slice(0, LONGEST_NAME)
  for (let count = 2; taken.has(free); count++) free = `${plain.slice(0, LONGEST_NAME - 6)}_${count}`
  return free
}

/** Why an entry such as `server/tool` names none of these. */
export function whyUnlisted(entry: string, tools: Tool[]): string | undefined {
  const known = tools.map(({ server, name }) => `${server}/${name}`)
  if (!entry.includes('/') || known.includes(entry)) return undefined
  return `There is no tool ${quote(entry)}.${suggest(entry, known)}`
}

/** The entry at `index` of the allowed tools names none that its server has. */
export class UnlistedTool extends Fault {
  readonly index: number

  constructor(message: string, index: number) {
    super('bad_request', message)
    this.index = index
  }
}

/** `allowed` holds `server` for all of a server's tools, and `server/tool` for one. */
export async function openToolbox(servers: McpServers, allowed: string[], bounds: Bounds): Promise<Toolbox> {
  const names = [...new Set(allowed.map(serverOf))]
  const tools = (await Promise.all(names.map((server) => servers.list(server, bounds)))).flat()
  for (const [index, entry] of allowed.entries()) {
    const unlisted = whyUnlisted(entry, tools)
    if (unlisted) throw new UnlistedTool(unlisted, index)
  }

  const toolbox: Toolbox = new Map()
  const isAllowed = ({ server, name }: Tool): boolean =>
    allowed.includes(server) || allowed.includes(`${server}/${name}`)
  for (const tool of tools.filter(isAllowed)) toolbox.set(freeName(`${tool.server}__${tool.name}`, toolbox), tool)
  return toolbox
}

export function route(toolbox: Toolbox, { id, name, arguments: input }: ToolCall): Dispatchable {
  const tool = toolbox.get(name)
  if (!tool) return { id, refusal: `There is no tool ${quote(name)}.${suggest(name, [...toolbox.keys()])}` }
  return isObject(input)
    ? { id, server: tool.server, tool: tool.name, arguments: input }
    : { id, refusal: 'The arguments must be one JSON object.' }
}

/** A failure is an answer too: the model may well know another way. */
export async function answerCall(
  servers: McpServers,
  call: Dispatchable,
  bounds: Bounds,
  onFault?: (fault: Fault) => void,
): Promise<Message> {
  const reply = { role: 'tool' as const, toolCallId: call.id }
  if ('refusal' in call) return { ...reply, content: call.refusal, isError: true }
  try {
    const files: string[] = []
    const content = toText(await servers.call(call.server, call.tool, call.arguments, bounds, files))
    const images = files.filter((file) => IMAGE_TYPES.includes(typeOfFile(file)) && !file.endsWith(','))
    return withAttachments({ ...reply, content }, images)
  } catch (error) {
    // A call that a rate limit only put off is made again, and the model need not know.
    if (!(error instanceof Fault) || error.details.cost === 'free') throw error
    onFault?.(error)
    return { ...reply, content: error.message, isError: true }
  }
}
