// `release`: shows or changes which revision of a definition is live.
import type { SuccessEnvelope } from '../client/index.js'
import { KIND_LABELS, parseReference } from '../definitions/references.js'
import { plural, quote, quoteAll } from '../kernel/wording.js'
import type { CommonOptions, Connect } from './connection.js'
import { type KindOperations, operationsOn, type ReleaseRequest, type ReleaseStatus } from './kind-operations.js'
import { CommandError, EXIT, wrongUsage } from './outcome.js'
import { print, printJson, tell } from './terminal.js'

export interface ReleaseOptions extends CommonOptions {
  canary?: string
  share?: string
  /** False with `--no-suite`. */
  suite?: string | false
  newest?: boolean
  rollBack?: boolean
  run?: string
}

const FOLDERS = Object.keys(KIND_LABELS).map((kind) => `${kind}s`)
const REVISION = /^[1-9]\d*$/

function readTarget(target: string): ReturnType<typeof parseReference> & { kind: string } {
  const [, folder = '', reference = ''] = /^(\w+)\/([^/@]+(?:@(?:[1-9]\d*|latest))?)$/.exec(target) ?? []
  if (FOLDERS.includes(folder)) return { kind: folder.slice(0, -1), ...parseReference(reference) }
  throw wrongUsage(
    `Name a definition as in prompts/classify@2, not ${quote(target)}. The kinds are ${quoteAll(FOLDERS)}.`,
  )
}

function readCanary({ canary, share }: ReleaseOptions): { revision: number | 'latest'; share: number } | undefined {
  if (canary === undefined && share === undefined) return undefined
  const amount = share?.trim() ? Number(share) : NaN
  const revision = canary === 'latest' ? canary : REVISION.test(canary ?? '') && Number(canary)
  if (revision && amount >= 0 && amount <= 1) return { revision, share: amount }
  throw wrongUsage('A canary takes a revision or "latest", and a share from 0 to 1, as in: --canary 3 --share 0.1')
}

/** A canary is the last change, so it goes first, and the live revision stays. */
async function rollingBack(kind: string, operations: KindOperations): Promise<ReleaseRequest> {
  const { id, revision, canary, previous } = (await operations.show()).data
  if (canary) return { revision }
  if (previous) return { revision: previous }
  throw new CommandError(
    `The ${kind} ${quote(id)} has no canary, and no revision before ${revision} was released. Name the one to go back to.`,
  )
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
  const { run, newest, rollBack, suite, json } = options
  if (run !== undefined && target === undefined) return releaseRun(run, options, connect)
  if (run !== undefined || target === undefined)
    throw wrongUsage('Name either a definition, as in prompts/classify@2, or a run with --run.')
  const { kind, id, revision, isLatest } = readTarget(target)
  const canary = readCanary(options)
  const namesRevision = revision !== undefined || isLatest
  if (newest && namesRevision) throw wrongUsage('--newest ends the release, and takes no revision.')
  if (rollBack && namesRevision) throw wrongUsage('--roll-back finds the revision itself. Leave out one of the two.')
  if (!namesRevision && suite !== undefined) throw wrongUsage(`Name the revision to release too, as in ${target}@2.`)

  return connect('command', async ({ client }) => {
    const operations = operationsOn(client, kind, id)
    const numberOf = async (named: number | 'latest'): Promise<number> =>
      named === 'latest' ? (await operations.newest()).revision : named
    async function asked(): Promise<ReleaseRequest> {
      const live = namesRevision ? await numberOf(revision ?? 'latest') : (await operations.show()).data.revision
      const tried = canary && { revision: await numberOf(canary.revision), share: canary.share }
      if (tried?.revision === live && !namesRevision)
        throw new CommandError(
          `Revision ${live} is live already. Name the one for the other executions, as in ${target}@1.`,
        )
      return { revision: live, canary: tried, suiteId: suite === false ? null : suite }
    }
    async function change(): ReturnType<KindOperations['show']> {
      if (rollBack) return operations.put(await rollingBack(kind, operations))
      if (namesRevision || canary) return operations.put(await asked())
      return newest ? operations.withdraw() : operations.show()
    }
    const envelope = await change()
    return report(envelope, describe(kind, envelope.data), json)
  })
}
