// `release`: shows or changes which revision of a definition is live.
import type { Client, Input, Output, SuccessEnvelope } from '../client/index.js'
import { KIND_LABELS, parseReference } from '../definitions/references.js'
import { plural, quote, quoteAll } from '../kernel/wording.js'
import type { CommonOptions, Connect } from './connection.js'
import { EXIT, wrongUsage } from './outcome.js'
import { print, printJson, tell } from './terminal.js'

export interface ReleaseOptions extends CommonOptions {
  canary?: string
  share?: string
  /** False with `--no-suite`. */
  suite?: string | false
  newest?: boolean
  run?: string
}

type ReleaseStatus = Output<'getPromptRelease'>
type Request = Omit<Input<'releasePrompt'>, 'promptId'>
type Reply<Data> = Promise<SuccessEnvelope<Data>>

const FOLDERS = Object.keys(KIND_LABELS).map((kind) => `${kind}s`)
const REVISION = /^[1-9]\d*$/

function readTarget(target: string): ReturnType<typeof parseReference> & { kind: string } {
  const [, folder = '', reference = ''] = /^(\w+)\/([^/@]+(?:@(?:[1-9]\d*|latest))?)$/.exec(target) ?? []
  if (FOLDERS.includes(folder)) return { kind: folder.slice(0, -1), ...parseReference(reference) }
  throw wrongUsage(
    `Name a definition as in prompts/classify@2, not ${quote(target)}. The kinds are ${quoteAll(FOLDERS)}.`,
  )
}

function readCanary({ canary, share }: ReleaseOptions): Request['canary'] {
  if (canary === undefined && share === undefined) return undefined
  const amount = share?.trim() ? Number(share) : NaN
  if (REVISION.test(canary ?? '') && amount >= 0 && amount <= 1) return { revision: Number(canary), share: amount }
  throw wrongUsage('A canary takes a revision and a share from 0 to 1, as in: --canary 3 --share 0.1')
}

/** The kinds have the same operations under different names. */
function operationsOn(client: Client, kind: string, id: string) {
  const name = kind.charAt(0).toUpperCase() + kind.slice(1)
  const methods = client as unknown as Record<string, (input: object) => unknown>
  const call = <Data>(method: string, input?: object): Reply<Data> =>
    methods[method]?.({ [`${kind}Id`]: id, ...input }) as Reply<Data>
  return {
    newest: async () => (await call<{ revision: number }>(`get${name}`)).data.revision,
    show: () => call<ReleaseStatus>(`get${name}Release`),
    put: (request: Request) => call<ReleaseStatus>(`release${name}`, request),
    withdraw: () => call<ReleaseStatus>(`delete${name}Release`),
  }
}

const percent = (share: number): string => `${Math.round(share * 1000) / 10}%`

function describe(kind: string, { id, revision, releasedAt, canary, suiteId, figures }: ReleaseStatus): string[] {
  const lines = [`${kind} ${id}: revision ${revision} is live${releasedAt ? '' : ', as the newest'}`]
  if (canary) lines.push(`  canary: revision ${canary.revision}, for ${percent(canary.share)} of executions`)
  if (suiteId) lines.push(`  releases must pass the suite ${suiteId}`)
  for (const each of figures.filter(({ executions }) => executions > 0)) {
    const rates = `${percent(each.successRate)} succeeded, ${percent(each.firstTryRate)} at the first try`
    lines.push(
      `  revision ${each.revision}: ${plural(each.executions, 'execution')}, ${rates}, mean cost ${each.meanCost}`,
    )
  }
  return lines
}

function report(envelope: SuccessEnvelope, lines: string[], json?: boolean): number {
  for (const warning of envelope.meta.warnings ?? []) tell(`Warning: ${warning}`)
  if (json) printJson(envelope)
  else for (const line of lines) print(line)
  return EXIT.success
}

function releaseRun(runId: string, { json }: ReleaseOptions, connect: Connect): Promise<number> {
  return connect('command', async ({ client }) => {
    const envelope = await client.releaseSuiteRun({ runId })
    const lines = envelope.data.released.map(
      ({ kind, id, revision, changed }) => `${kind} ${id}: revision ${revision} is ${changed ? 'now' : 'still'} live`,
    )
    return report(envelope, lines, json)
  })
}

export function release(target: string | undefined, options: ReleaseOptions, connect: Connect): Promise<number> {
  const { run, newest, suite, json } = options
  if (run !== undefined && target === undefined) return releaseRun(run, options, connect)
  if (run !== undefined || target === undefined)
    throw wrongUsage('Name either a definition, as in prompts/classify@2, or a run with --run.')
  const { kind, id, revision, isLatest } = readTarget(target)
  const canary = readCanary(options)
  const namesRevision = revision !== undefined || isLatest
  if (newest && namesRevision) throw wrongUsage('--newest ends the release, and takes no revision.')
  if (!namesRevision && (canary || suite !== undefined))
    throw wrongUsage(`Name the revision to release too, as in ${target}@2.`)

  return connect('command', async ({ client }) => {
    const operations = operationsOn(client, kind, id)
    const suiteId = suite === false ? null : suite
    const envelope = namesRevision
      ? await operations.put({ revision: revision ?? (await operations.newest()), canary, suiteId })
      : await (newest ? operations.withdraw() : operations.show())
    return report(envelope, describe(kind, envelope.data), json)
  })
}
