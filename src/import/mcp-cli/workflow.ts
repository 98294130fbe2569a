// An mcp-cli workflow, whose steps wait for those that they need or read, wherever in the file those are.
import { isObject } from '../../kernel/json.js'
import { quote } from '../../kernel/wording.js'
import type { Entry } from '../entry.js'
import { toStepId } from '../names.js'
import { answerOf, inputNamed, type Value } from '../nunjucks/liquid.js'
import type { Scope } from '../nunjucks/translate.js'
import { declared, describeStep, type Flow, nameOf, scopeOf, variablesRead } from './flow.js'
import { claimRepeatId, isOverList, lastRoundOf, loopFact } from './loops.js'
import { findAncestor, need, type Unit, waitsFor } from './needs.js'
import { after, convertStep, loopOf, namesOf, whyLeftOut } from './steps.js'
import type { Ordered } from './template.js'

/** For each name, the unit that gives it and the id of the step within that. */
type Names = Map<string, { unit: Unit; id: string }>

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

function readUnits(document: Entry, flow: Flow): Unit[] {
  const entries = [...document.at('steps').list(), ...document.at('loops').list()]
  const units = entries
    .map((entry) => ({ entry, line: entry.place.line }))
    .sort((a, b) => a.line - b.line)
    .map(({ entry }, position): Unit => {
      const id = flow.claimStepId(toStepId(nameOf(entry) ?? `step-${position + 1}`))
      return { entry, id, position, needs: new Set(), isLeftOut: whyLeftOut(entry) !== undefined }
    })
  for (const unit of units) {
    const loop = loopOf(unit.entry)
    if (loop && !unit.isLeftOut && !isOverList(loop)) unit.repeatId = claimRepeatId({ flow, id: unit.id })
  }
  return units
}

function readNeeds(unit: Unit, names: Names): void {
  for (const entry of [...unit.entry.at('needs').list(), ...unit.entry.at('depends_on').list()]) {
    const name = entry.text() ?? ''
    const needed = names.get(name)?.unit
    const subject = `that ${describeStep(unit.entry)} needs ${quote(name)}`
    if (!needed) entry.leaveOut(subject, 'There is no such step.')
    else if (waitsFor(needed, unit)) entry.leaveOut(subject, 'They would wait for each other.')
    else need(unit, needed)
  }
}

function scopeFor(unit: Unit, names: Names, loops: Unit[], flow: Flow): Scope {
  // A step's own name, or that of one which runs after it, can only mean an input.
  const isReadable = (other: Unit): boolean => !other.isLeftOut && (unit.needs.has(other) || !waitsFor(other, unit))
  function findAnswer(name: string): Value | undefined {
    const found = names.get(name)
    return found && isReadable(found.unit) ? answerOf(found.id) : undefined
  }
  const findLoop = (): Unit | undefined =>
    findAncestor(unit, ({ repeatId }) => repeatId !== undefined) ??
    loops.findLast((loop) => loop.position < unit.position && isReadable(loop)) ??
    loops.find(isReadable)

  const usual = scopeOf(flow, findAnswer)
  return (path) => {
    const [name, key] = path
    if (name === 'input') return declared(inputNamed('content'))
    if (name === 'env' && key !== undefined) return declared(inputNamed(key), 2)
    if (name === 'step' && key !== undefined) return declared(findAnswer(key) ?? inputNamed(key), 2)
    const loop = name === 'loop' ? findLoop() : undefined
    return (
      (loop?.repeatId !== undefined && loopFact(path, lastRoundOf(loop.repeatId), answerOf(loop.id))) || usual(path)
    )
  }
}

/** A step that is left out hands its own needs on, so that the order holds. */
function dependenciesOf(unit: Unit): string[] {
  const needed = new Set(unit.needs)
  for (const each of needed) if (each.isLeftOut) for (const further of each.needs) needed.add(further)
  return [...needed].filter(({ isLeftOut }) => !isLeftOut).map(({ id }) => id)
}

export function convertWorkflowSteps(document: Entry, flow: Flow): Ordered {
  const units = readUnits(document, flow)
  const loops = units.filter(({ repeatId }) => repeatId !== undefined)
  const names: Names = new Map(
    units.flatMap((unit) => namesOf(unit.entry).map((name) => [name, { unit, id: unit.id }] as const)),
  )
  const owners = new Map(units.flatMap((unit) => [unit.id, unit.repeatId ?? unit.id].map((id) => [id, unit] as const)))
  // Each stated need comes before any that is only read off a template, and so wins where the two would make a cycle.
  for (const unit of units) readNeeds(unit, names)

  const converted = units.flatMap((unit) => {
    const { entry, id, repeatId } = unit
    const piece = convertStep(entry, { flow, id, repeatId, scope: scopeFor(unit, names, loops, flow) }, flow.failing)
    unit.isLeftOut = !piece
    if (!piece) return []
    for (const step of piece.steps) owners.set(step.id, unit)
    for (const [name, stepId] of piece.names) names.set(name, { unit, id: stepId })
    for (const stepId of variablesRead('steps', piece.steps)) {
      const owner = owners.get(stepId)
      if (owner && owner !== unit) need(unit, owner)
    }
    return { unit, piece }
  })

  // An entry of `loops` is often written last though it runs earlier.
  const last = converted.findLast(({ unit }) => !(unit.entry.has('workflow') && unit.isNeeded))
  return { steps: converted.flatMap(({ unit, piece }) => after(dependenciesOf(unit), piece)), lastId: last?.unit.id }
}
