// A prompt or a chain of claude-prompts, whichever of its two layouts it was read from.
import { isObject, toText } from '../../kernel/json.js'
import { quote } from '../../kernel/wording.js'
import { whyMistyped } from '../../prompts/arguments.js'
import type { Argument } from '../../prompts/schema.js'
import { parseJson } from '../../text/plain.js'
import type { Entry, SourceText } from '../entry.js'
import type { CommonFields } from '../imported.js'
import { VARIABLE_NAME } from '../names.js'
import type { Place } from '../report.js'

export interface Reference {
  name: string
  place: Place
}

export interface ChainStep {
  prompt: Reference
  stepName?: string
  inputMapping: [string, string][]
  outputMapping: [string, string][]
  gates: Reference[]
}

export interface SourcePrompt {
  entry: Entry
  /** Its id in the library. */
  name: string
  /** Other names that the library may call it by. */
  aliases: string[]
  /** Its list or its category's folder, where the names that it uses are looked for first. */
  group: string
  fields: CommonFields
  arguments: Argument[]
  gates: Reference[]
  system?: SourceText
  template?: SourceText
  chainSteps: ChainStep[]
}

const TYPES: unknown[] = ['string', 'number', 'integer', 'boolean', 'array', 'object']

/** The source does not hold a default to its argument's type, so `"3"` stands for a number there. */
function withFittingDefault(argument: Argument, entry: Entry): Argument {
  const { type, default: given } = argument
  if (!whyMistyped(argument, given)) return argument
  const recast = type === 'string' ? toText(given) : typeof given === 'string' ? parseJson(given)?.value : undefined
  if (recast !== undefined && !whyMistyped(argument, recast)) return { ...argument, default: recast }
  entry.at('type').leaveOut(`the type of ${quote(argument.name)}`, 'Its default is of another.')
  return { ...argument, type: undefined }
}

function readArgument(entry: Entry, name: string): Argument {
  const type = entry.at('type').text()
  const isKnown = TYPES.includes(type)
  if (type !== undefined && !isKnown) entry.at('type').leaveOut(`the type ${quote(type)}`, 'Stepgate has no such type.')
  const argument = {
    name,
    type: isKnown ? (type as Argument['type']) : undefined,
    description: entry.at('description').text(),
    required: entry.at('required').text() === 'true' || undefined,
    default: entry.at('defaultValue').take(),
  }
  return withFittingDefault(argument, entry)
}

export function readArguments(entry: Entry): Argument[] {
  const found = new Map<string, Argument>()
  for (const each of entry.at('arguments').list()) {
    const name = (isObject(each.value) ? each.at('name') : each).text() ?? ''
    if (!VARIABLE_NAME.test(name)) each.leaveOut(`the argument ${quote(name)}`, 'No template can use that name.')
    else if (found.has(name)) each.leaveOut(`the argument ${quote(name)}`, 'It is declared twice.')
    else found.set(name, readArgument(each, name))
  }
  return [...found.values()]
}

export function readGates(entry: Entry): Reference[] {
  const configuration = entry.at('gateConfiguration')
  const inlineKeys = isObject(configuration.value)
    ? Object.keys(configuration.value).filter((key) => key.startsWith('inline'))
    : []
  const leaveOutInline = (gate: Entry): [] => {
    const name = isObject(gate.value) ? (gate.value.name ?? gate.value.id ?? gate.value) : gate.value
    gate.leaveOut(`the inline gate ${quote(toText(name))}`, 'Only a gate with a file of its own is imported.')
    return []
  }
  for (const key of inlineKeys) configuration.at(key).list().forEach(leaveOutInline)
  return [...entry.at('gates').list(), ...configuration.at('include').list()].flatMap((gate) => {
    if (isObject(gate.value)) return leaveOutInline(gate)
    const name = gate.text()
    return name === undefined ? [] : { name, place: gate.place }
  })
}

function readMapping(mapping: Entry): [string, string][] {
  return mapping.members().map(([key, value]) => [key, value.text() ?? key])
}

export function readChainSteps(entry: Entry): ChainStep[] {
  return entry
    .at('chainSteps')
    .list()
    .flatMap((step) => {
      const name = step.at('promptId').text()
      if (name === undefined) return step.leaveOut('a step of the chain', 'It has no "promptId".') ?? []
      return {
        prompt: { name, place: step.place },
        stepName: step.at('stepName').text(),
        inputMapping: readMapping(step.at('inputMapping')),
        outputMapping: readMapping(step.at('outputMapping')),
        gates: readGates(step),
      }
    })
}
