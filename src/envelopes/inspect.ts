import Type, { type Static, type TObject } from 'typebox'
import type { Review } from '../definitions/kind.js'
import type { Problem } from '../kernel/errors.js'
import { own, type Path, toPointer } from '../kernel/json.js'
import { RUNTIMES, Strict } from '../kernel/shapes.js'
import { nearest, quote, suggest } from '../kernel/wording.js'
import { inspect } from '../text/liquid/inspect.js'
import { adapt, describeExcess, sectionsOf } from './adapt.js'
import { Adaptation, type Envelope, SECTION_METADATA, TokenLimits } from './schema.js'

export const FINDINGS = {
  processedSections: Strict({
    desktop: Type.Optional(Adaptation),
    cli: Type.Optional(Adaptation),
    server: Type.Optional(Adaptation),
  }),
  validationResults: Strict({
    sectionConsistency: Type.Boolean({ description: 'Whether every section reaches the model in some runtime.' }),
    adapterCompatibility: Type.Boolean({
      description: 'Whether every adapter has a user message to send, within its window.',
    }),
    tokenLimits: TokenLimits,
  }),
}
export type EnvelopeReview = Review<Static<TObject<typeof FINDINGS>>>

function* problemsOf({ sections, adapters }: Envelope): Generator<Problem> {
  for (const [name, { content }] of Object.entries(sections)) {
    yield* inspect('template', content, toPointer(['sections', name, 'content'])).problems
  }
  for (const runtime of RUNTIMES) {
    const seen = new Set<string>()
    for (const [index, name] of adapters?.[runtime]?.includeSections?.entries() ?? []) {
      const path = `/adapters/${runtime}/includeSections/${index}`
      if (!own(sections, name))
        yield { path, message: `There is no section ${quote(name)}.${suggest(name, Object.keys(sections))}` }
      else if (seen.has(name)) yield { path, message: `The section ${quote(name)} is included twice.` }
      seen.add(name)
    }
  }
}

function* nearMisses(metadata: object, settings: string[], at: Path): Generator<Problem> {
  for (const key of Object.keys(metadata)) {
    const likely = nearest(key, settings)
    if (likely && likely !== key)
      yield { path: toPointer([...at, key]), message: `${quote(key)} has no effect. Did you mean ${quote(likely)}?` }
  }
}

/** A `metadata` is open, so a slip in the name of a setting that it holds can only be warned of. */
function* misspeltSettings({ metadata, sections }: Envelope): Generator<Problem> {
  yield* nearMisses(metadata, ['runtime'], ['metadata'])
  for (const [name, section] of Object.entries(sections))
    yield* nearMisses(section.metadata ?? {}, Object.keys(SECTION_METADATA), ['sections', name, 'metadata'])
}

export function reviewEnvelope(envelope: Envelope): EnvelopeReview {
  const problems = [...problemsOf(envelope)]
  if (problems.length > 0) return { problems, warnings: [] }

  const used = new Set(RUNTIMES.flatMap((runtime) => sectionsOf(envelope, runtime).map(([name]) => name)))
  if (used.size === 0) {
    const message = 'No adapter includes any section. Name them in `includeSections`.'
    return { problems: [{ path: '/adapters', message }], warnings: [] }
  }

  const adaptations = RUNTIMES.map((runtime) => adapt(envelope, runtime, (content) => content))
  const unused = Object.keys(envelope.sections)
    .filter((name) => !used.has(name))
    .map((name) => ({ path: toPointer(['sections', name]), message: 'No adapter includes this section.' }))
  const unfit = adaptations.flatMap((adaptation) => {
    const path = `/adapters/${adaptation.runtime}`
    if (adaptation.tokenLimits === 'exceeded') return { path, message: describeExcess(envelope, adaptation) }
    return adaptation.messages.at(-1)?.content
      ? []
      : { path, message: 'This adapter has no section for the user message.' }
  })

  const { runtime: named } = envelope.metadata
  const shown = named ? adaptations.filter(({ runtime }) => runtime === named) : adaptations
  const worst = (['exceeded', 'trimmed'] as const).find((level) =>
    adaptations.some(({ tokenLimits }) => tokenLimits === level),
  )
  return {
    problems,
    warnings: [...unused, ...unfit, ...misspeltSettings(envelope)],
    findings: {
      processedSections: Object.fromEntries(shown.map((adaptation) => [adaptation.runtime, adaptation])),
      validationResults: {
        sectionConsistency: unused.length === 0,
        adapterCompatibility: unfit.length === 0,
        tokenLimits: worst ?? 'within_bounds',
      },
    },
  }
}
