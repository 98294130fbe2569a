// Gives the prompts, chains and gates of claude-prompts their ids, and points their names for each other at those.
import { quote } from '../../kernel/wording.js'
import type { Argument, PromptDefinition } from '../../prompts/schema.js'
import type { Entry, SourceText } from '../entry.js'
import { type ImportContext, type Imported, unlessEmpty } from '../imported.js'
import { claimId, NameIndex, toId } from '../names.js'
import { keyed, plain } from '../nunjucks/liquid.js'
import { convertTemplate } from '../nunjucks/template.js'
import { type Reporter, reportingErrors } from '../report.js'
import { convertChain, type ResolvedStep } from './chain.js'
import { convertGate, gateName } from './gate.js'
import type { ChainStep, Reference, SourcePrompt } from './source.js'

interface PromptWithId extends SourcePrompt {
  id: string
}

interface KnownNames {
  prompts: NameIndex<PromptWithId>
  gateIds: Map<string, string>
  report: Reporter
}

const isChain = ({ chainSteps }: SourcePrompt): boolean => chainSteps.length > 0

/** A prompt in the asker's own folder comes first: a chain may call its steps by their short names. */
function findPrompt(
  written: string,
  { name: asker, group }: SourcePrompt,
  { prompts }: KnownNames,
): PromptWithId | undefined {
  const name = written.normalize()
  return prompts.find(`${asker}/${name}`, group) ?? prompts.find(name, group)
}

function gateIdsOf(references: Reference[], { gateIds, report }: KnownNames): string[] {
  const ids = references.map(({ name, place }) => {
    if (!gateIds.has(name))
      report(place, `The gate ${quote(name)} is not among those imported. Register it before running this.`)
    return gateIds.get(name) ?? toId(name)
  })
  return [...new Set(ids)]
}

function convertPrompt(prompt: PromptWithId, known: KnownNames): PromptDefinition {
  const declared = new Map(prompt.arguments.map((argument) => [argument.name, argument]))
  const borrowed = new Map<string, Argument>()
  const undeclared = new Set<string>()

  function findTemplate(id: string): SourceText | undefined {
    const found = findPrompt(id, prompt, known)
    for (const argument of found?.arguments ?? []) borrowed.set(argument.name, argument)
    return found?.template
  }
  function convert(passage: SourceText | undefined): string | undefined {
    if (!passage) return undefined
    const { liquid, names } = convertTemplate(passage, {
      scope: ([name = '']) => ({ value: plain(keyed('', name)), isDeclared: declared.has(name) || borrowed.has(name) }),
      report: known.report,
      findTemplate,
    })
    for (const name of names) if (!declared.has(name)) undeclared.add(name)
    return liquid
  }

  const { metadata, ...fields } = prompt.fields
  const [system, template = ''] = [convert(prompt.system), convert(prompt.template)]
  const optional = [...undeclared].map((name) => ({ name, ...borrowed.get(name), required: undefined }))
  const gates = unlessEmpty(gateIdsOf(prompt.gates, known))
  return {
    id: prompt.id,
    ...fields,
    arguments: unlessEmpty([...prompt.arguments, ...optional]),
    system,
    template,
    gates,
    metadata,
  }
}

function linkStep(
  step: ChainStep,
  chain: PromptWithId,
  converted: Map<PromptWithId, PromptDefinition>,
  known: KnownNames,
): ResolvedStep {
  const { name, place } = step.prompt
  const found = findPrompt(name, chain, known)
  const prompt = found && converted.get(found)
  if (!prompt) {
    const why = found && isChain(found) ? 'is a chain, and so is imported as a workflow' : 'is not among those imported'
    known.report(place, `The step's prompt ${quote(name)} ${why}. Register a prompt of that id before running this.`)
  }
  return {
    ...step,
    promptId: prompt?.id ?? toId(name),
    arguments: prompt?.arguments ?? [],
    gates: gateIdsOf(step.gates, known),
  }
}

export function convertClaudePrompts(
  sources: SourcePrompt[],
  gateFiles: Entry[],
  importing: ImportContext,
): Imported[] {
  const { ids } = importing
  const { report } = importing.library
  const known: KnownNames = { prompts: new NameIndex(), gateIds: new Map(), report }

  const gates = gateFiles.flatMap((entry) =>
    reportingErrors<Imported>(entry.place, report, () => {
      const definition = convertGate(entry, importing)
      if (definition && !known.gateIds.has(gateName(entry))) known.gateIds.set(gateName(entry), definition.id)
      return definition ? [{ kind: 'gate', definition, from: entry.place }] : []
    }),
  )

  const named = sources.map((source) => {
    const { name, entry } = source
    return {
      ...source,
      id: isChain(source) ? claimId(ids.workflow, `${name}-workflow`, entry) : claimId(ids.prompt, name, entry),
    }
  })
  for (const each of named) known.prompts.add(each.name.normalize(), each.group, each)
  // Aliases are in no group, so that an alias never comes before a prompt's own name.
  for (const each of named) for (const alias of each.aliases) known.prompts.add(alias.normalize(), '', each)

  const converted = new Map<PromptWithId, PromptDefinition>()
  const prompts = named
    .filter((each) => !isChain(each))
    .flatMap((prompt) =>
      reportingErrors<Imported>(prompt.entry.place, report, () => {
        const definition = convertPrompt(prompt, known)
        converted.set(prompt, definition)
        return [{ kind: 'prompt', definition, from: prompt.entry.place }]
      }),
    )

  const chains = named.filter(isChain).flatMap((chain) =>
    reportingErrors<Imported>(chain.entry.place, report, () => {
      for (const own of [chain.system, chain.template])
        if (own)
          report(
            { file: own.file, line: own.line },
            `Left out: the own text of the chain ${quote(chain.name)}. A workflow runs its steps only.`,
          )
      const links = chain.chainSteps.map((step) => linkStep(step, chain, converted, known))
      const definition = convertChain(chain.id, chain, links, gateIdsOf(chain.gates, known))
      return [{ kind: 'workflow', definition, from: chain.entry.place }]
    }),
  )
  return [...gates, ...prompts, ...chains]
}
