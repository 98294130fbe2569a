import type { Input, Output, SuccessEnvelope } from '../client/index.js'
import { nameFiles } from '../text/files-in-text.js'
import type { CommonOptions, Connect, Connection } from './connection.js'
import { readFilePairs, readFiles, valuesOfFiles } from './files.js'
import { readObjectOption, readPipe, readTextFile } from './inputs.js'
import { type CommandError, EXIT, wrongUsage } from './outcome.js'
import { namesFile, throwWithChoices } from './targets.js'
import { asScore, describeUsage, indent, print, printJson, tell } from './terminal.js'

type Evaluation = Output<'evaluateGate'>
type Judge = (context: Input<'evaluateGate'>['context']) => Promise<SuccessEnvelope<Evaluation>>

async function judgeOf(gate: string, connection: Connection): Promise<Judge> {
  const { client } = connection
  if (!namesFile(gate))
    return (context) =>
      client
        .evaluateGate({ gateId: gate, context })
        .catch((error: unknown) => throwWithChoices(error, gate, () => client.listGates({ per_page: 200 })))
  const { gates, schemas } = await (await import('./definitions.js')).readBatch('gate', gate, connection)
  const definition = gates?.[0] as Input<'tryGate'>['definition']
  return (context) => client.tryGate({ definition, schemas, context })
}

function describe({ passed, overallScore, hints, usage }: Evaluation): string {
  const verdict = `${passed ? 'passed' : 'failed'}, with a score of ${asScore(overallScore)}`
  const headline = [verdict, ...(usage ? describeUsage(usage) : [])].join(', ')
  return [headline, ...hints.map((hint) => indent(`- ${nameFiles(hint)}`, '  '))].join('\n')
}

export async function check(
  gate: string,
  paths: string[],
  options: CommonOptions & { metadata?: string; file?: string[] },
  connect: Connect,
): Promise<number> {
  const data = await readObjectOption('--metadata', options.metadata)
  const filePaths = readFilePairs(options.file)
  const piped = paths.length === 0 ? await readPipe() : undefined
  if (paths.length === 0 && piped === undefined) throw wrongUsage('Name the files to judge, or pipe the text in.')

  return connect(namesFile(gate) ? 'scratch' : 'command', async (connection) => {
    const metadata = { ...data, ...valuesOfFiles(await readFiles(filePaths, connection)) }
    const judge = await judgeOf(gate, connection)
    async function passes(content: string, label = ''): Promise<boolean> {
      const envelope = await judge({ content, metadata })
      if (options.json) printJson(envelope)
      else print(label + describe(envelope.data))
      return envelope.data.passed
    }

    let haveAllPassed = piped === undefined || (await passes(piped))
    for (const path of paths) {
      const content = await readTextFile(path).catch(({ message }: CommandError) => tell(message))
      if (content === undefined || !(await passes(content, `${path}: `))) haveAllPassed = false
    }
    return haveAllPassed ? EXIT.success : EXIT.failure
  })
}
