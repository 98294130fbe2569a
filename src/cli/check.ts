import type { Input, Output, SuccessEnvelope } from '../client/index.js'
import type { CommonOptions, Connect, Connection } from './connection.js'
import { namesFile } from './targets.js'
import { type CommandError, EXIT, wrongUsage } from './outcome.js'
import { asScore, indent, print, printJson, readObjectOption, readPipe, readTextFile, tell } from './terminal.js'

type Judge = (context: Input<'evaluateGate'>['context']) => Promise<SuccessEnvelope<Output<'evaluateGate'>>>

async function judgeFromFile(path: string, { client, limits }: Connection): Promise<Judge> {
  const [{ GATE_FILES }, { readWithNeighbours }, { inspect }] = await Promise.all([
    import('../gates/kind.js'),
    import('./definition-files.js'),
    import('./definitions.js'),
  ])
  const { batch } = await inspect(client, readWithNeighbours(GATE_FILES, path, limits))
  const definition = batch.gates?.[0] as Input<'tryGate'>['definition']
  return (context) => client.tryGate({ definition, schemas: batch.schemas, context })
}

export async function check(
  gate: string,
  paths: string[],
  options: CommonOptions & { metadata?: string },
  connect: Connect,
): Promise<number> {
  const metadata = await readObjectOption('--metadata', options.metadata)
  const piped = paths.length === 0 ? await readPipe() : undefined
  if (paths.length === 0 && piped === undefined) throw wrongUsage('Name the files to judge, or pipe the text in.')

  return connect(namesFile(gate) ? 'scratch' : 'command', async (connection) => {
    const judge: Judge = namesFile(gate)
      ? await judgeFromFile(gate, connection)
      : (context) => connection.client.evaluateGate({ gateId: gate, context })
    let status = EXIT.success
    for (const path of paths.length > 0 ? paths : [undefined]) {
      const content =
        path === undefined ? piped : await readTextFile(path).catch(({ message }: CommandError) => tell(message))
      const envelope = content === undefined ? undefined : await judge({ content, metadata })
      if (!envelope?.data.passed) status = EXIT.failure
      if (!envelope) continue
      const { passed, overallScore, hints } = envelope.data
      const verdict = `${path === undefined ? '' : `${path}: `}${passed ? 'passed' : 'failed'}, with a score of ${asScore(overallScore)}`
      if (options.json) printJson(envelope)
      else print([verdict, ...hints.map((hint) => indent(`- ${hint}`, '  '))].join('\n'))
    }
    return status
  })
}
