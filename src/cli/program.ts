// Declares the commands. Each is loaded only when it runs, so that `--help` is instant.
import { Command, Option } from 'commander'
import { VERSION } from '../kernel/package.js'
import type { CommonOptions, Connect } from './connection.js'
import type { CopyDatabase } from './copy-database.js'
import type { ExecutionsOptions } from './executions.js'
import type { ImportOptions } from './import.js'
import type { ModelOptions } from './query.js'
import type { ReleaseOptions } from './release.js'
import type { RunOptions } from './run.js'
import type { CreateService } from './serve.js'
import type { TasksOptions } from './tasks.js'
import type { TestOptions } from './test.js'
import type { TriggersOptions } from './triggers.js'
import type { UsageOptions } from './usage.js'

const AFTERWORD = `
Start with:
  $ stepgate run product-blurb     watch a gate at work, with no API key
  $ stepgate help run              a command's options and examples

Exit status: 0 success, 1 failure, 2 wrong usage, 3 left waiting.`

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value]

/** What `main.ts` hands over, since a transport reaches neither the app nor the database by itself. */
export interface Backend {
  createService: CreateService
  copyDatabase: CopyDatabase
}

export function createProgram({ createService, copyDatabase }: Backend, finish: (status: number) => void): Command {
  const program = new Command('stepgate')
    .description('Runs multi-step LLM workflows, and lets nothing through until it has passed a quality gate.')
    .version(VERSION)
    .addHelpText('after', AFTERWORD)
    .showHelpAfterError('Add --help to see how it is used.')
    .exitOverride()

  function command(usage: string, summary: string, ...examples: string[]): Command {
    return program
      .command(usage)
      .description(summary)
      .option('-c, --config <file>', 'a YAML or JSON configuration (env: STEPGATE_CONFIG)')
      .addHelpText('after', ['\nExamples:', ...examples].join('\n  $ '))
  }
  const calling = (...declaration: Parameters<typeof command>): Command =>
    command(...declaration)
      .addOption(
        new Option('--url <address>', 'call this service, with the key in STEPGATE_API_KEY').env('STEPGATE_URL'),
      )
      .option('--json', 'print the response envelope')
  const asking = (...declaration: Parameters<typeof command>): Command =>
    calling(...declaration).option(
      '-m, --model <provider/model>',
      "in place of the default model. It does not change gates' judges",
    )
  const connect = async (options: CommonOptions): Promise<Connect> =>
    (await import('./connection.js')).connector(options, createService)

  command('serve', 'run the service', 'stepgate serve --config stepgate.yaml').action(
    async ({ config }: CommonOptions) => (await import('./serve.js')).serve(config, createService),
  )
  command(
    'mcp',
    'speak MCP on standard input and output, for an AI client',
    'stepgate mcp --config stepgate.yaml',
  ).action(async ({ config }: CommonOptions) => (await import('./mcp.js')).mcp(config, createService))

  asking(
    'run [workflow]',
    'run a workflow, given by its id or its file, and print its result',
    'stepgate run product-blurb --input product="a wool scarf"',
    'stepgate run read-invoice --file invoice=scan.pdf',
    'cat report.md | stepgate run workflows/summarize.yaml --model openai/gpt-4o-mini',
    'stepgate run workflows/summarize.yaml --resume exec-0my43fl3300af298ff53e9f',
  )
    .option(
      '-i, --input <name=value>',
      'one input, a list or an object as JSON; repeat it for more. Piped text is the input "content"',
      collect,
    )
    .option('-f, --file <name=path>', 'one input that is a file; repeat a name for a list of files', collect)
    .option('--input-data <json>', 'the inputs as a JSON object, or @file')
    .option('--label <name:value>', 'a label to find the execution by; repeat it for more', collect)
    .option('--no-cache', 'ask the models again, though the cache has their answers')
    .option('-y, --yes', 'do not ask before each step. Approvals are still asked for')
    .addOption(
      new Option(
        '--resume <executionId>',
        'go on with an earlier execution, and if a workflow is named, with its changes',
      ).conflicts(['input', 'file', 'inputData', 'label', 'model', 'cache']),
    )
    .option('--from-step <stepId>', 'with --resume: fork it, and run this step and what follows it again')
    .option('--results <json>', 'with --resume: fork it with these results, by step id: a JSON object, or @file')
    .option('--signal <name[=json]>', 'with --resume: first send this signal')
    .option('--idempotency-key <key>', 'with --signal: a repeat with the same key arrives once. Random by default')
    .action(async (target: string | undefined, options: RunOptions) =>
      finish(await (await import('./run.js')).run(target, options, await connect(options))),
    )

  calling(
    'executions [text]',
    'list or search executions, or fork, cancel or erase all that match',
    'stepgate executions "order 4711"',
    'stepgate executions --workflow refund --status failed --since 24h --fork',
    'stepgate executions --label customer:c-17 --erase --yes',
  )
    .option('-q, --q <text>', 'a text in the inputs, the labels or the final result. The same as the argument')
    .option('--workflow, --workflow-id <id>', 'of this workflow')
    .option('--status <status>', 'queued, running, waiting, paused, completed, failed or cancelled')
    .option('--label <name:value>', 'with this label; repeat it for more', collect)
    .option('--since <time>', 'started then or later: a date, a time, or an age such as 30m, 24h or 7d')
    .option('--until <time>', 'started before then')
    .option('--error-kind <kind>', 'failed with this kind of error')
    .option('--forked', 'that ever had a fork')
    .option('--no-forked', 'that never had one')
    .addOption(new Option('--limit <count>', 'list this many, and not 20').conflicts(['fork', 'cancel', 'erase']))
    .addOption(new Option('--fork', 'fork those that have ended and were never forked').conflicts(['cancel', 'erase']))
    .addOption(new Option('--cancel', 'cancel those that have not ended').conflicts('erase'))
    .option('--erase', 'erase those that have ended')
    .option('--wait', 'with --fork: wait for the forks, and fail unless all complete')
    .option('--dry-run', 'only count what would be forked, cancelled or erased')
    .option('-y, --yes', 'do not ask first')
    .action(async (text: string | undefined, options: ExecutionsOptions) =>
      finish(await (await import('./executions.js')).executions(text, options, await connect(options))),
    )

  calling('usage', 'show the tokens and the cost of executions', 'stepgate usage --group-by label:customer --since 7d')
    .option('--group-by <grouping>', 'model (the default), workflow, day or label:<name>')
    .option('--workflow, --workflow-id <id>', 'of this workflow')
    .option('--since <time>', 'started then or later: a date, a time, or an age such as 30m, 24h or 7d')
    .option('--until <time>', 'started before then')
    .option('--limit <count>', 'show this many rows, and not 200')
    .action(async (options: UsageOptions) =>
      finish(await (await import('./usage.js')).usage(options, await connect(options))),
    )

  calling(
    'tasks [taskId]',
    'list the tasks that wait for a person, or show or answer one',
    'stepgate tasks --mine',
    'stepgate tasks task-0my43fl3300af298ff53e9f.1',
    'stepgate tasks task-0my43fl3300af298ff53e9f.1 --reject --comment "Out of warranty."',
    'stepgate tasks --label customer:c-17 --approve',
  )
    .option('--mine', 'that you may answer')
    .option('--workflow, --workflow-id <id>', 'of this workflow')
    .option('--label <name:value>', 'whose execution has this label; repeat it for more', collect)
    .option('--wait', 'if none matches, wait until one does')
    .addOption(new Option('--approve', 'approve the task, or the only one that matches').conflicts('reject'))
    .option('--reject', 'reject it')
    .option('--comment <text>', 'with --approve or --reject: why')
    .addOption(
      new Option('--arguments <json>', "with --approve: a tool call's own arguments, a JSON object or @file").conflicts(
        'reject',
      ),
    )
    .option('--data <json>', "what an approval's schema asks for: a JSON object, or @file")
    .option('--result <text>', "a prompt task's answer, or with --approve an escalation's correction: text, or @file")
    .action(async (taskId: string | undefined, options: TasksOptions) =>
      finish(await (await import('./tasks.js')).tasks(taskId, options, await connect(options))),
    )

  calling(
    'check <gate> [files...]',
    'judge files or piped text with a gate, given by its id or its file',
    'stepgate check no-leaked-secrets README.md docs/*.md',
    'git log -1 --format=%B | stepgate check gates/commit-message.yaml',
  )
    .option('--metadata <json>', "for the gate's templates: a JSON object, or @file")
    .option('-f, --file <name=path>', 'a file for the metadata; repeat a name for a list of files', collect)
    .action(async (gate: string, paths: string[], options: CommonOptions) =>
      finish(await (await import('./check.js')).check(gate, paths, options, await connect(options))),
    )

  calling(
    'test [suites...]',
    'run suites, given by their ids or by files and folders, and fail unless all pass',
    'stepgate test suites/ --junit report.xml',
    'stepgate test suites/triage.yaml --model openai/gpt-4o --model openai/gpt-4o-mini',
    'stepgate test triage --against released --repeat 3',
    'stepgate test definitions/ --against ../main/definitions',
  )
    .option(
      '-m, --model <provider/model>',
      "a variant with this model in every prompt step; repeat it to compare. It does not change gates' judges",
      collect,
    )
    .option(
      '--against <baseline>',
      'compare with "released" for stored suites, or for files with a folder\'s definitions',
    )
    .option('--repeat <times>', 'try each case this often. It must pass each time')
    .option('--junit <file>', 'also write the results as JUnit XML')
    .action(async (targets: string[], options: TestOptions) =>
      finish(await (await import('./test.js')).test(targets, options, await connect(options))),
    )

  for (const [name, summary, example] of [
    ['validate', 'check definition files and folders', 'stepgate validate definitions/'],
    [
      'apply',
      'store definition files and folders, all or none',
      'stepgate apply definitions/ --url http://127.0.0.1:3000',
    ],
  ] as const) {
    calling(`${name} <paths...>`, summary, example).action(async (paths: string[], options: CommonOptions) =>
      finish(await (await import('./definitions.js'))[name](paths, options, await connect(options))),
    )
  }

  /** An option of `release` that names no canary and no suite. */
  const alone = (flags: string, summary: string, ...others: string[]): Option =>
    new Option(flags, summary).conflicts(['canary', 'share', 'suite', ...others])
  calling(
    'release [definition]',
    'make a revision live, or without one show which is',
    'stepgate release prompts/classify@2 --suite triage',
    'stepgate release prompts/classify --canary latest --share 0.1',
    'stepgate release prompts/classify --roll-back',
    'stepgate release prompts/classify',
  )
    .option('--canary <revision>', 'give a share of the executions this revision, or "latest"')
    .option('--share <share>', "the canary's, from 0 to 1")
    .option('--suite <suiteId>', 'this release and later ones must pass the suite')
    .option('--no-suite', 'releases need pass no suite any more. It takes an admin')
    .addOption(alone('--roll-back', 'end the canary, or with none go back to the release before'))
    .addOption(alone('--newest', 'end the release, so that the newest revision is live', 'rollBack'))
    .addOption(alone('--run <runId>', "release all that a suite's passed run used", 'rollBack', 'newest'))
    .action(async (target: string | undefined, options: ReleaseOptions) =>
      finish(await (await import('./release.js')).release(target, options, await connect(options))),
    )

  calling(
    'triggers [workflow]',
    'list the schedules and the triggers on hooks, or pause or resume one',
    'stepgate triggers',
    'stepgate triggers digest --pause morning',
  )
    .option('--pause <triggerId>', 'pause this trigger of the workflow')
    .addOption(new Option('--resume <triggerId>', 'resume it. A schedule goes on from now').conflicts('pause'))
    .action(async (workflowId: string | undefined, options: TriggersOptions) =>
      finish(await (await import('./triggers.js')).triggers(workflowId, options, await connect(options))),
    )

  asking(
    'query [text...]',
    'ask a model one question',
    'git diff | stepgate query "What could this break?"',
    'stepgate query --file question.txt --server files --output answer.md',
  )
    .option('-f, --file <file>', 'read the question from this file')
    .option('-s, --server <name>', "let the model use this MCP server's tools; repeat it for more", collect)
    .option('-o, --output <file>', 'write the answer to this file')
    .action(async (words: string[], options: ModelOptions) =>
      finish(await (await import('./query.js')).query(words, options, await connect(options))),
    )

  asking('chat', 'talk to a model, which may use the configured tools', 'stepgate chat --model openai/gpt-4o-mini')
    .option('-s, --server <name>', "only this MCP server's tools; repeat it for more", collect)
    .action(async (options: ModelOptions) =>
      finish(await (await import('./chat.js')).chat(options, await connect(options))),
    )

  calling(
    'interactive',
    'list and call the configured tools by hand',
    'stepgate interactive --config stepgate.yaml',
  ).action(async (options: CommonOptions) =>
    finish(await (await import('./tools.js')).interactive(options, await connect(options))),
  )

  command(
    'import <path>',
    'convert a file or a folder of claude-prompts or mcp-cli into definitions',
    'stepgate import claude-prompts/server/resources --out definitions',
    'stepgate import templates/review.yaml --out definitions --force',
  )
    .requiredOption('-o, --out <folder>', 'write workflows/, prompts/ and gates/ into this folder')
    .option('--force', 'replace the files that are in the way')
    .option('--json', 'print the response envelope')
    .action(async (path: string, options: ImportOptions) =>
      finish(await (await import('./import.js')).importFiles(path, options)),
    )

  program
    .command('copy-database')
    .description('copy a stopped SQLite service into an empty PostgreSQL database')
    .requiredOption('--from <config>', 'the configuration of the SQLite service')
    .requiredOption('--to <config>', 'the configuration with `database.url`')
    .addHelpText('after', '\nExamples:\n  $ stepgate copy-database --from stepgate.yaml --to cluster.yaml')
    .action(async (options: { from: string; to: string }) =>
      finish(await (await import('./copy-database.js')).copy(options, copyDatabase)),
    )
  return program
}
