// An mcp-cli workflow, whose steps wait for those that they need or read, wherever in the file those are.
import { isObject } from '../../kernel/json.js'
import { quote } from '../../kernel/wording.js'
import type { Entry } from '../entry.js'
import { toStepId } from '../names.js'
import { answerOf, inputNamed, type Value } from '../nunjucks/liquid.js'
import type { Scope } from '../nunjucks/translate.js'
import { declared, describeStep, type FileContext, nameOf, scopeOf, variablesRead } from './context.js'
import { claimRepeatId, isOverList, lastRoundOf, loopVariable } from './loops.js'
import { findAncestor, need, type StepNode, waitsFor } from './needs.js'
import { convertStep, loopOf, namesOf, whyLeftOut, withDependencies } from './steps.js'
import type { OrderedSteps } from './template.js'

/** For each name, the unit that gives it and the id of the step within that. */
type Names = Map<string, { node: StepNode; id: string }>

export function isWorkflow(document: Entry): boolean {
  const { value } = document
  if (!isObject(value)) return false
  const steps: unknown[] = Array.isArray(value.steps) ? value.steps : []
  const hasOwnKeys = steps.some(
    (step) => isObject(step) && ['run', 'needs', 'consensus', 'loop'].some((key) => key in step),
  )
  return (
    String(value.$schema).startsWith('workflow/') || document.has('execution') || document.has('loops') || hasOwnKeys
  )
}

function readNodes(document: Entry, file: FileContext): StepNode[] {
  const entries = [...document.at('steps').list(), ...document.at('loops').list()]
  const nodes = entries
    .map((entry) => ({ entry, line: entry.place.line }))
    .sort((a, b) => a.line - b.line)
    .map(({ entry }, position): StepNode => {
      const id = file.claimStepId(toStepId(nameOf(entry) ?? `step-${position + 1}`))
      return { entry, id, position, needs: new Set(), isLeftOut: whyLeftOut(entry) !== undefined }
    })
  for (const node of nodes) {
    const loop = loopOf(node.entry)
    if (loop && !node.isLeftOut && !isOverList(loop)) node.repeatId = claimRepeatId({ file, id: node.id })
  }
  return nodes
}

function readNeeds(node: StepNode, names: Names): void {
  for (const entry of [...node.entry.at('needs').list(), ...node.entry.at('depends_on').list()]) {
    const name = entry.text() ?? ''
    const needed = names.get(name)?.node
    const subject = `that ${describeStep(node.entry)} needs ${quote(name)}`
    if (!needed) entry.leaveOut(subject, 'There is no such step.')
    else if (waitsFor(needed, node)) entry.leaveOut(subject, 'They would wait for each other.')
    else need(node, needed)
  }
}

function scopeFor(node: StepNode, names: Names, loops: StepNode[], file: FileContext): Scope {
  // A step's own name, or that of one which runs after it, can only mean an input.
  const isReadable = (other: StepNode): boolean => !other.isLeftOut && (node.needs.has(other) || !waitsFor(other, node))
  function findAnswer(name: string): Value | undefined {
    const found = names.get(name)
    return found && isReadable(found.node) ? answerOf(found.id) : undefined
  }
  const findLoop = (): StepNode | undefined =>
    findAncestor(node, ({ repeatId }) => repeatId !== undefined) ??
    loops.findLast((loop) => loop.position < node.position && isReadable(loop)) ??
    loops.find(isReadable)

  const usual = scopeOf(file, findAnswer)
  return (path) => {
    const [name, key] = path
    if (name === 'input') return declared(inputNamed('content'))
    if (name === 'env' && key !== undefined) return declared(inputNamed(key), 2)
    if (name === 'step' && key !== undefined) return declared(findAnswer(key) ?? inputNamed(key), 2)
    const loop = name === 'loop' ? findLoop() : undefined
    return (
      (loop?.repeatId !== undefined && loopVariable(path, lastRoundOf(loop.repeatId), answerOf(loop.id))) || usual(path)
    )
  }
}

/** A step that is left out hands its own needs on, so that the order holds. */
function dependenciesOf(node: StepNode): string[] {
  const needed = new Set(node.needs)
  for (const each of needed) if (each.isLeftOut) for (const further of each.needs) needed.add(further)
  return [...needed].filter(({ isLeftOut }) => !isLeftOut).map(({ id }) => id)
}

export function convertWorkflowSteps(document: Entry, file: FileContext): OrderedSteps {
  const nodes = readNodes(document, file)
  const loops = nodes.filter(({ repeatId }) => repeatId !== undefined)
  const names: Names = new Map(
    nodes.flatMap((node) => namesOf(node.entry).map((name) => [name, { node, id: node.id }] as const)),
  )
  const owners = new Map(nodes.flatMap((node) => [node.id, node.repeatId ?? node.id].map((id) => [id, node] as const)))
  // Each stated need comes before any that is only read off a template, and so wins where the two would make a cycle.
  for (const node of nodes) readNeeds(node, names)

  const results = nodes.flatMap((node) => {
    const { entry, id, repeatId } = node
    const converted = convertStep(entry, { file, id, repeatId, scope: scopeFor(node, names, loops, file) }, file.policy)
    node.isLeftOut = !converted
    if (!converted) return []
    for (const step of converted.steps) owners.set(step.id, node)
    for (const [name, stepId] of converted.names) names.set(name, { node, id: stepId })
    for (const stepId of variablesRead('steps', converted.steps)) {
      const owner = owners.get(stepId)
      if (owner && owner !== node) need(node, owner)
    }
    return { node, converted }
  })

  // An entry of `loops` is often written last though it runs earlier.
  const last = results.findLast(({ node }) => !(node.entry.has('workflow') && node.isNeeded))
  return {
    steps: results.flatMap(({ node, converted }) => withDependencies(dependenciesOf(node), converted)),
    lastId: last?.node.id,
  }
}
