import { Fault } from '../kernel/faults.js'
import { own } from '../kernel/json.js'
import type { Message, Runtime } from '../kernel/shapes.js'
import { clip, quote } from '../kernel/wording.js'
import { countContentTokens, countTokens, startWithin } from '../text/tokens.js'
import type { Adaptation, Adapter, Envelope, Section } from './schema.js'

const DEFAULT_ADAPTERS: Record<Runtime, Adapter> = {
  desktop: { includeSections: ['workflow', 'user'], systemInjection: 'prepend', contextWindow: 8000 },
  cli: { includeSections: ['system', 'workflow', 'user'], systemInjection: 'explicit', contextWindow: 16_000 },
  server: { includeSections: ['system', 'user'], systemInjection: 'header', contextWindow: 32_000 },
}
const PRIORITIES = ['low', 'medium', 'high']
const CUT_MARK = '…'
const SHOWN_OF_A_CUT = 200

function adapterOf({ sections, adapters }: Envelope, runtime: Runtime): Adapter {
  const standard = DEFAULT_ADAPTERS[runtime]
  const includeSections = standard.includeSections.filter((name) => own(sections, name))
  return { ...standard, includeSections, ...adapters?.[runtime] }
}

/** The sections that reach the model, in order. The system section always does. */
export function sectionsOf(envelope: Envelope, runtime: Runtime): [string, Section][] {
  return [...new Set(['system', ...adapterOf(envelope, runtime).includeSections])].flatMap((name) => {
    const section = own(envelope.sections, name)
    return section ? [[name, section] as [string, Section]] : []
  })
}

interface FilledSection extends NonNullable<Section['metadata']> {
  name: string
  text: string
}

function join(texts: string[]): string {
  return texts.filter(Boolean).join('\n\n')
}

function assemble(
  parts: FilledSection[],
  injection: Adapter['systemInjection'],
): Pick<Adaptation, 'finalContent' | 'hiddenContent' | 'messages'> {
  const system = parts.find(({ name }) => name === 'system')?.text ?? ''
  const others = parts.filter(({ name, text }) => name !== 'system' && text)
  const textsOf = (some: FilledSection[]): string[] =>
    some.map(({ name, text }) => (name === 'workflow' ? `[Workflow Context] ${text}` : text))
  const isHidden = ({ visibility }: FilledSection): boolean => visibility === 'hidden_from_user'
  const isExplicit = injection === 'explicit'

  const user = join(textsOf(others))
  const messages: Message[] =
    injection === 'prepend' || !system
      ? [{ role: 'user', content: join([system, user]) }]
      : [
          { role: 'system', content: system },
          { role: 'user', content: user },
        ]
  return {
    finalContent: join([
      isExplicit && system ? `[System] ${system}` : '',
      ...textsOf(others.filter((part) => !isHidden(part))),
    ]),
    hiddenContent: join([isExplicit ? '' : system, ...textsOf(others.filter(isHidden))]),
    messages,
  }
}

/** `fill` gives the text of a section. Past the window, adaptable sections lose their ends, lowest priority first. */
export function adapt(
  envelope: Envelope,
  runtime: Runtime,
  fill: (content: string, name: string) => string,
): Adaptation {
  const { systemInjection, contextWindow } = adapterOf(envelope, runtime)
  const parts = sectionsOf(envelope, runtime).map(([name, { content, metadata }]): FilledSection => ({
    ...metadata,
    name,
    text: fill(content, name),
  }))
  const count = (): number => countContentTokens(assemble(parts, systemInjection).messages)
  const rank = ({ priority = 'medium' }: FilledSection): number => PRIORITIES.indexOf(priority)

  // Of equal priorities, the later section is shortened first.
  const adaptable = parts
    .filter((part) => part.adaptable && part.text)
    .reverse()
    .sort((a, b) => rank(a) - rank(b))
  const wholeTexts = new Map(adaptable.map((part) => [part, part.text]))
  // Each starts cut to the window, so that the counts below cost the window's size rather than the input's.
  for (const part of adaptable)
    if (part.text.length > contextWindow) part.text = startWithin(part.text, contextWindow + 100)

  let tokenCount = count()
  for (const part of adaptable) {
    let kept = part.text
    // Tokens merge across a cut, so one pass can fall short by a few.
    while (tokenCount > contextWindow && kept) {
      const excess = tokenCount - contextWindow + (kept === part.text ? countTokens(CUT_MARK) : 0)
      kept = startWithin(kept, countTokens(kept) - excess).trimEnd()
      part.text = kept && kept + CUT_MARK
      tokenCount = count()
    }
  }
  const cuts = [...wholeTexts].flatMap(([{ name, text }, whole]) => {
    const lost = whole.slice(Math.max(text.length - CUT_MARK.length, 0))
    return text === whole
      ? []
      : { section: name, characters: lost.length, start: clip(lost.trimStart(), SHOWN_OF_A_CUT) }
  })
  const trimmed = cuts.map(({ section }) => section)
  const whenItFits = trimmed.length > 0 ? 'trimmed' : 'within_bounds'
  const tokenLimits = tokenCount > contextWindow ? 'exceeded' : whenItFits
  return { runtime, ...assemble(parts, systemInjection), tokenCount, contextWindow, tokenLimits, trimmed, cuts }
}

export function describeExcess(envelope: Envelope, { runtime, tokenCount, contextWindow }: Adaptation): string {
  const window = `the ${runtime} adapter's contextWindow of ${contextWindow}`
  return `The fixed sections of the envelope ${quote(envelope.metadata.id)} take ${tokenCount} tokens, more than ${window}.`
}

/** For a model: what cannot be made to fit is refused. */
export function adaptToFit(
  envelope: Envelope,
  runtime: Runtime | undefined,
  fill: Parameters<typeof adapt>[2],
): Adaptation {
  const adaptation = adapt(envelope, runtime ?? envelope.metadata.runtime ?? 'server', fill)
  if (adaptation.tokenLimits === 'exceeded') throw new Fault('limit_exceeded', describeExcess(envelope, adaptation))
  if (adaptation.trimmed.length > 0 && !adaptation.messages.at(-1)?.content) {
    throw new Fault(
      'limit_exceeded',
      `The fixed sections of the envelope ${quote(envelope.metadata.id)} leave no room for a user message in a contextWindow of ${adaptation.contextWindow}.`,
    )
  }
  return adaptation
}
