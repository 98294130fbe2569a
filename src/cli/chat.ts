import type { Input } from '../client/index.js'
import { clip } from '../kernel/wording.js'
import { type Connect, withoutDefinitions } from './connection.js'
import { converse } from './conversation.js'
import { CommandError, EXIT } from './outcome.js'
import { type ModelOptions, streamTurn } from './query.js'
import { print, printJson, tell } from './terminal.js'
import { listTools, printTools } from './tools.js'

type Message = Input<'chat'>['messages'][number]

function describeCalls({ toolCalls = [] }: Message): string[] {
  return toolCalls.map((call) => `(called ${call.name} with ${clip(JSON.stringify(call.arguments), 200)})`)
}

export function chat(options: ModelOptions, connect: Connect): Promise<number> {
  return connect(
    'scratch',
    async ({ client }) => {
      const model = options.model ?? (await client.getStatus()).data.components.ai_service.model
      if (model === 'caller')
        throw new CommandError('A chat needs a model. Name one with --model, or as `defaultModel`.')
      const known = (await listTools(client)).filter(({ server }) => options.server?.includes(server) ?? true)
      const tools = options.server ?? [...new Set(known.map(({ server }) => server))]
      const history: Message[] = []

      async function answer(request: Input<'chat'>, signal: AbortSignal): Promise<Message[]> {
        if (!options.json) return (await streamTurn(client, request, signal)).messages
        const envelope = await client.chat(request, { signal })
        printJson(envelope)
        return envelope.data.messages
      }
      await converse({
        greeting: `Talking to ${model}${tools.length > 0 ? `, with the tools of ${tools.join(', ')}` : ''}. /help lists the commands.`,
        commands: {
          '/clear': {
            summary: 'forget the conversation',
            run() {
              history.length = 0
              tell('The conversation is forgotten.')
            },
          },
          '/history': {
            summary: 'show the conversation',
            run: () =>
              history.forEach((message) =>
                print([`${message.role}:`, message.content, ...describeCalls(message)].filter(Boolean).join(' ')),
              ),
          },
          '/tools': { summary: "list the model's tools", run: () => printTools(known) },
        },
        // A turn that fails or is stopped leaves the conversation as it was.
        async say(content, signal) {
          const asked: Message = { role: 'user', content }
          const added = await answer({ messages: [...history, asked], model, tools }, signal)
          history.push(asked, ...added)
          for (const line of added.flatMap(describeCalls)) tell(line)
        },
      })
      return EXIT.success
    },
    withoutDefinitions,
  )
}
