// Which revision a bare id means.
import { digest } from '../kernel/ids.js'
import { keyOf, type KindName } from './references.js'

export interface Release {
  /** New at each call, so that figures count only the executions that began under it. */
  releaseId: string
  revision: number
  canary?: { revision: number; share: number }
  /** The suite that later releases must pass. */
  suiteId?: string
  releasedAt: string
}

/** The revisions that an id can mean. */
export interface RevisionPointers {
  newest: number
  release?: Release
}

export const releaseIn = (body: string | null): Release | undefined =>
  body === null ? undefined : (JSON.parse(body) as Release)

export type Choose = (pointers: RevisionPointers, kind: KindName, id: string) => number

export const chooseLive = ({ newest, release }: RevisionPointers): number => release?.revision ?? newest
export const chooseNewest = ({ newest }: RevisionPointers): number => newest

/** The revision that an execution got of each released id, by `keyOf`. */
export type Drawn = Record<string, Pick<Release, 'releaseId' | 'revision'>>

/** From 0 up to 1. It does not depend on the release, so raising a share moves no key off the canary. */
const lotOf = (key: string, subject: string): number =>
  parseInt(digest(`${subject} ${key}`).slice(0, 12), 16) / 16 ** 12

/** Chooses for one root execution. An id gets one revision, however often it is looked up. */
export class Draw {
  /** Without one, no canary is chosen. */
  readonly key?: string
  /** Absent until a released id has been looked up. */
  drawn?: Drawn
  hasMetCanary = false

  constructor(key?: string) {
    this.key = key
  }

  readonly choose: Choose = ({ newest, release }, kind, id) => {
    if (!release) return newest
    const { releaseId, canary } = release
    const subject = keyOf({ kind, reference: id })
    this.hasMetCanary ||= canary !== undefined
    const isCanary = canary && this.key !== undefined && lotOf(this.key, subject) < canary.share
    this.drawn ??= {}
    return (this.drawn[subject] ??= { releaseId, revision: (isCanary ? canary : release).revision }).revision
  }
}
