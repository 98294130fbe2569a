// Reads lines and their slash commands, with line editing and history at a terminal.
import { createInterface } from 'node:readline'
import { ConnectionError, StepgateError } from '../client/index.js'
import { own } from '../kernel/json.js'
import { quote, suggest } from '../kernel/wording.js'
import { explain } from './failures.js'
import { CommandError } from './outcome.js'
import { paint, print, tabulate, tell } from './terminal.js'

export interface SlashCommand {
  /** What follows its name. */
  takes?: string
  summary: string
  run: (rest: string, signal: AbortSignal) => Promise<void> | void
}

export interface Conversation {
  greeting: string
  commands: Record<string, SlashCommand>
  /** For a line that is no command. */
  say: SlashCommand['run']
}

/** What is not the user's to mend is thrown on. */
function describeFailure(error: unknown): string {
  if (error instanceof StepgateError) return explain(error)
  // The client throws a `TypeError` for a name that cannot go into a path, such as "..".
  if (error instanceof CommandError || error instanceof ConnectionError || error instanceof TypeError)
    return error.message
  throw error
}

/** Until `/exit` or the end of the input. Ctrl-C stops what is under way, else clears the line, else leaves. */
export async function converse({ greeting, commands: given, say }: Conversation): Promise<void> {
  const terminal = Boolean(process.stdin.isTTY && process.stderr.isTTY)
  let isOver = false
  const commands: Record<string, SlashCommand> = {
    '/help': {
      summary: 'list these commands',
      run: () =>
        print(
          tabulate(Object.entries(commands).map(([name, { takes = '', summary }]) => [`${name} ${takes}`, summary])),
        ),
    },
    ...given,
    '/exit': { summary: 'leave', run: () => void (isOver = true) },
  }
  const names = Object.keys(commands)
  const lines = createInterface({
    input: process.stdin,
    output: terminal ? process.stderr : undefined,
    terminal,
    prompt: paint('cyan', '> '),
    historySize: 1000,
    crlfDelay: Infinity,
    completer: (line: string) => [line.startsWith('/') ? names.filter((name) => name.startsWith(line)) : [], line],
  })
  let isClosed = false
  let underWay: AbortController | undefined
  lines.on('close', () => (isClosed = true))
  lines.on('SIGINT', () => {
    if (underWay) underWay.abort()
    else if (!lines.line) lines.close()
    else for (const name of ['e', 'u']) lines.write(null, { ctrl: true, name })
  })

  function handle(line: string, signal: AbortSignal): Promise<void> | void {
    // A line may also begin with a path.
    const [, name, rest = ''] = /^(\/[\w-]*)(?:\s+(.*))?$/s.exec(line) ?? []
    if (name === undefined) return say(line, signal)
    const command = own(commands, name.toLowerCase())
    return command ? command.run(rest, signal) : tell(`There is no command ${quote(name)}.${suggest(name, names)}`)
  }

  if (terminal) tell(greeting)
  lines.prompt()
  for await (const line of lines) {
    const { signal } = (underWay = new AbortController())
    try {
      if (line.trim()) await handle(line.trim(), signal)
    } catch (error) {
      tell(signal.aborted ? 'Stopped.' : describeFailure(error))
    }
    underWay = undefined
    if (isOver) break
    if (!isClosed) lines.prompt()
  }
  lines.close()
  if (terminal && !isOver) tell('')
}
