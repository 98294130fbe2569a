// `interactive`: the configured MCP servers' tools, by hand.
import type { Client, Output } from '../client/index.js'
import { toReadable } from '../kernel/json.js'
import { clip, messageOf } from '../kernel/wording.js'
import { type CommonOptions, type Connect, withoutDefinitions } from './connection.js'
import { converse } from './conversation.js'
import { readObjectOption } from './inputs.js'
import { EXIT, wrongUsage } from './outcome.js'
import { indent, print, printJson, tell } from './terminal.js'

type Tool = Output<'listTools'>

export async function listTools(client: Client, signal?: AbortSignal): Promise<Tool[]> {
  const pages = client.listTools({ per_page: 200 }, { signal })
  for (const warning of (await pages).meta.warnings ?? []) tell(warning)
  const tools: Tool[] = []
  for await (const tool of pages) tools.push(tool)
  return tools
}

export function printTools(tools: Tool[], isInFull = false): void {
  if (tools.length === 0) tell('There are no tools. Name MCP servers under `mcpServers` in the configuration.')
  const nameWidth = Math.max(...tools.map(({ server, name }) => `${server} ${name}`.length))
  const lineWidth = Math.max(process.stdout.isTTY ? process.stdout.columns : 120, nameWidth + 20)
  for (const { server, name, description = '', inputSchema } of tools) {
    const label = `${server} ${name}`
    if (isInFull) print(`${label}\n${indent(`${description}\n${toReadable(inputSchema)}`)}`)
    else print(clip(`${label.padEnd(nameWidth)}  ${description.replace(/\s+/g, ' ')}`.trimEnd(), lineWidth - 1))
  }
}

async function ping(client: Client, named: string, signal: AbortSignal): Promise<void> {
  const servers = named ? [named] : Object.keys((await client.getStatus()).data.components.mcp_servers.servers)
  if (servers.length === 0) printTools([])
  for (const server of servers) {
    await client.pingToolServer({ server }, { signal }).then(
      ({ data }) => print(`${server} answered in ${data.latency} ms.`),
      (error: unknown) => tell(messageOf(error)),
    )
  }
}

export function interactive({ json }: CommonOptions, connect: Connect): Promise<number> {
  return connect(
    'scratch',
    async ({ client }) => {
      async function call(rest: string, signal: AbortSignal): Promise<void> {
        const [, server, tool, given] = /^(\S+)\s+(\S+)(?:\s+(.*))?$/s.exec(rest) ?? []
        if (!server || !tool) throw wrongUsage('Write /call <server> <tool> <JSON>. /tools lists them.')
        const envelope = await client.callTool(
          { server, tool, arguments: await readObjectOption('/call', given) },
          { signal },
        )
        if (json) printJson(envelope)
        else print(toReadable(envelope.data.result))
      }
      await converse({
        greeting: 'Call tools by hand. /help lists the commands.',
        commands: {
          '/tools': {
            summary: 'list the tools',
            run: async (_rest, signal) => printTools(await listTools(client, signal)),
          },
          '/tools-all': {
            summary: 'list them with their arguments',
            run: async (_rest, signal) => printTools(await listTools(client, signal), true),
          },
          '/ping': {
            takes: '[server]',
            summary: 'see that the servers answer',
            run: (rest, signal) => ping(client, rest, signal),
          },
          '/call': { takes: '<server> <tool> <JSON>', summary: 'call a tool', run: call },
          '/clear': { summary: 'clear the screen', run: () => console.clear() },
        },
        say: () => tell('Commands begin with a slash. /help lists them, and `stepgate chat` talks to a model.'),
      })
      return EXIT.success
    },
    withoutDefinitions,
  )
}
