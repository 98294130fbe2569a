import Type, { type Static } from 'typebox'
import { Revision } from '../definitions/operations.js'
import { KIND_LABELS, type KindName } from '../definitions/references.js'
import { Choice, Id, Share, Strict, Time } from '../kernel/shapes.js'

const Canary = Strict({ revision: Revision, share: Share })

export const ReleaseRequest = Strict({
  revision: Revision,
  canary: Type.Optional(
    Type.Union([Canary, Type.Null()], { description: 'Another revision, for a share of the root executions.' }),
  ),
  suiteId: Type.Optional(
    Type.Union([Id, Type.Null()], { description: 'A suite that this release and later ones must pass.' }),
  ),
})
export type ReleaseRequest = Static<typeof ReleaseRequest>

const Figures = Strict({
  revision: Revision,
  executions: Type.Integer({ description: 'Those that have begun.' }),
  successRate: Share,
  firstTryRate: Share,
  meanCost: Type.Number(),
})
export type Figures = Static<typeof Figures>

export const ReleaseReport = Strict({
  id: Id,
  revision: Revision,
  releasedAt: Type.Union([Time, Type.Null()], { description: 'Null while the newest revision is live.' }),
  canary: Type.Optional(Canary),
  suiteId: Type.Optional(Id),
  previous: Type.Optional(Type.Integer({ description: 'The nearest older revision that has been released.' })),
  figures: Type.Array(Figures, { description: "Since the release: its revision's, then its canary's." }),
})
export type ReleaseReport = Static<typeof ReleaseReport>

export const Released = Strict({
  kind: Choice(Object.keys(KIND_LABELS) as KindName[]),
  id: Id,
  revision: Revision,
  changed: Type.Boolean({ description: 'False if it was the released revision already.' }),
})
export type Released = Static<typeof Released>
