import { writeFile } from 'node:fs/promises'
import type { Client, Input, Output } from '../client/index.js'
import { messageOf } from '../kernel/wording.js'
import { type CommonOptions, type Connect, withoutDefinitions } from './connection.js'
import { readPipe, readTextFile } from './inputs.js'
import { CommandError, EXIT, wrongUsage } from './outcome.js'
import { asLine, harmless, print } from './terminal.js'

export interface ModelOptions extends CommonOptions {
  model?: string
  server?: string[]
}

/** Prints the answer as it arrives. */
export async function streamTurn(
  client: Client,
  request: Input<'chat'>,
  signal?: AbortSignal,
): Promise<Output<'chat'>> {
  let last = '\n'
  try {
    for await (const event of client.stream.chat(request, { signal })) {
      if (event.type === 'done') return event
      if (event.type === 'error') throw new CommandError(event.message)
      process.stdout.write(harmless(event.text, process.stdout))
      last = event.text || last
    }
    throw new CommandError('The answer was cut off.')
  } finally {
    if (!last.endsWith('\n')) process.stdout.write('\n')
  }
}

export async function query(
  words: string[],
  options: ModelOptions & { file?: string; output?: string },
  connect: Connect,
): Promise<number> {
  const { file, output, json, model, server: tools } = options
  const parts = [words.join(' '), file === undefined ? '' : await readTextFile(file), await readPipe()]
  const content = parts.filter((part) => part?.trim()).join('\n\n')
  if (!content) throw wrongUsage('Give the question as an argument, with --file, or through a pipe.')
  const request = { messages: [{ role: 'user' as const, content }], model, tools }

  return connect(
    'scratch',
    async ({ client }) => {
      if (process.stdout.isTTY && !json && output === undefined) {
        await streamTurn(client, request)
        return EXIT.success
      }
      const envelope = await client.chat(request)
      const text = json ? JSON.stringify(envelope) : envelope.data.content
      if (output === undefined) print(text)
      else
        await writeFile(output, asLine(text)).catch((error: unknown) => {
          print(text)
          throw new CommandError(`${output}: Cannot be written, so the answer is printed. ${messageOf(error)}`)
        })
      return EXIT.success
    },
    withoutDefinitions,
  )
}
