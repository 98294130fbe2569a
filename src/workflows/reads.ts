import { own } from '../kernel/json.js'
import { nearest, quote } from '../kernel/wording.js'
import type { Syntax } from '../text/liquid/compile.js'
import { inspect, type Use } from '../text/liquid/inspect.js'
import { fieldsOf } from '../text/schema-fields.js'
import { at, hasBit } from './graph.js'
import type { InputUse } from './input-uses.js'
import type { Linker } from './linker.js'
import { noSuchStep } from './plan.js'
import { BUILT_IN_VARIABLES, NAMES_OF_INPUTS, type Reads, RESULT_STEP } from './program.js'

const STEP_FACTS = ['result', 'status', 'error', 'response', 'errors', 'executionId', 'gateResults']

type Some<Item> = Set<Item> | 'all'

const toList = <Item>(some: Some<Item>): Item[] | 'all' => (some === 'all' ? some : [...some])

function union<Item>(some: Some<Item>, more: Item[] | 'all'): Some<Item> {
  if (some === 'all' || more === 'all') return 'all'
  for (const item of more) some.add(item)
  return some
}

/** Checks the templates of one node, and collects what they read. A step may read its ancestors only. */
export class ReadCollector {
  readonly #linker: Linker
  readonly #position: number
  /** Names that something nearer than a step's `output` gives: a loop, the step's own inputs, a prompt's arguments. */
  readonly #shadowed: Set<string>
  #names: Some<string> = new Set()
  #steps: Some<number> = new Set()
  /** Those of the shadowed names that no template from here on can take for an input. */
  readonly #hidden: Set<string>
  /** By their JSON, so that each is listed once. */
  readonly #inputs = new Map<string, string[]>()
  #isFirst?: boolean

  constructor(linker: Linker, position: number, shadowed: string[]) {
    this.#linker = linker
    this.#position = position
    this.#shadowed = new Set(shadowed)
    this.#hidden = new Set(shadowed)
  }

  get reads(): Reads {
    return { names: toList(this.#names), steps: toList(this.#steps), inputs: [...this.#inputs.values()] }
  }

  shadow(names: string[]): void {
    for (const name of names) this.#shadowed.add(name)
  }

  /** For names that hide an input from all the node's later templates. */
  hide(names: string[]): void {
    this.shadow(names)
    for (const name of names) this.#hidden.add(name)
  }

  /** For names that only the templates which `note` notes are given. */
  whileHiding(names: string[], note: () => void): void {
    const added = [this.#shadowed, this.#hidden].map((set) => ({ set, fresh: names.filter((name) => !set.has(name)) }))
    this.hide(names)
    note()
    for (const { set, fresh } of added) for (const name of fresh) set.delete(name)
  }

  /** For a template written in the workflow. */
  note(template: unknown, path: string, syntax: Syntax = 'template'): Use[] {
    const { problems, uses } = inspect(syntax, template, path)
    this.#linker.report('fault', ...problems)
    for (const use of uses) this.#record(use)
    return uses
  }

  /** For a template of another definition, which `path` refers to. Its syntax was checked when that was stored. */
  noteBorrowed(template: unknown, path: string): Use[] {
    const uses = inspect('template', template, '').uses.map((use) => ({ ...use, path, position: '' }))
    for (const use of uses) this.#record(use)
    return uses
  }

  include({ names, steps, inputs }: Reads): void {
    this.#names = union(this.#names, names)
    this.#steps = union(this.#steps, steps)
    for (const keys of inputs) this.#inputs.set(JSON.stringify(keys), keys)
  }

  /** A name that is needed though no template may mention it. */
  need(name: string, keys: string[] = []): void {
    if (this.#names !== 'all') this.#names.add(name)
    const isInput = !this.#hidesInput(name) && !BUILT_IN_VARIABLES.includes(name)
    const place = NAMES_OF_INPUTS.includes(name) ? keys : isInput && [name, ...keys]
    if (place) this.#inputs.set(JSON.stringify(place), place)
  }

  /** The ancestors whose results `uses` name. */
  sourcesOf(uses: Use[]): number[] {
    const { positions, outputs } = this.#linker.flow
    const named = uses.flatMap(
      ({ read: [name = '', stepId = ''] }) => (name === 'steps' ? own(positions, stepId) : own(outputs, name)) ?? [],
    )
    return [...new Set(named)].filter((position) => this.#isAncestor(position))
  }

  #isAncestor(position: number, of = this.#position): boolean {
    return hasBit(at(this.#linker.flow.places, of).ancestors, position)
  }

  /** Whether `name` is a variable of the step or an ancestor's `output`, and so cannot mean an input. */
  #hidesInput(name: string): boolean {
    const givers = own(this.#linker.flow.outputs, name) ?? []
    return this.#hidden.has(name) || givers.some((position) => this.#isAncestor(position))
  }

  #record(use: Use): void {
    const { read, isLocal } = use
    const [name, field, fact] = read
    if (name === undefined) this.include({ names: 'all', steps: 'all', inputs: [[]] })
    else this.need(name, read.slice(1))
    if (name === 'steps' && field === undefined) this.#steps = 'all'
    if (name === undefined || isLocal || this.#shadowed.has(name)) return
    if (name === 'steps' && field !== undefined) return this.#recordStep(field, fact, use)
    this.#checkOutput(name, use)
    this.noteInput(use)
  }

  /** Tells the linker of `use`, if it is an input that it reads. */
  noteInput(use: InputUse): void {
    const [name = '', ...keys] = use.read
    const { inputUses } = this.#linker
    if (this.#hidesInput(name)) return
    if (!BUILT_IN_VARIABLES.includes(name)) inputUses.push(use)
    else if (NAMES_OF_INPUTS.includes(name) && keys.join() !== 'size') inputUses.push({ ...use, read: keys })
    else if (name === 'previous' && this.#followsNoResult()) inputUses.push({ ...use, read: ['content', ...keys] })
  }

  /** Whether no step before this one gives a result, so that `previous` is the input `content`. */
  #followsNoResult(): boolean {
    const { flow, linkage } = this.#linker
    this.#isFirst ??= flow.places.every(
      ({ node }, position) => !this.#isAncestor(position) || at(linkage.nodes, node).traits.isTransparent,
    )
    return this.#isFirst
  }

  #refuse({ path, position }: Use, message: string): void {
    this.#linker.refuse(path, message + position)
  }

  #recordStep(stepId: string, fact: string | undefined, use: Use): void {
    const { positions } = this.#linker.flow
    const position = stepId === RESULT_STEP ? undefined : own(positions, stepId)
    if (position === undefined) return this.#refuse(use, noSuchStep(stepId, this.#linker.flow.plan.topologicalOrder))
    if (!this.#isAncestor(position)) return this.#refuse(use, this.#describeNonAncestor(position, `steps.${stepId}`))
    if (fact !== undefined && !STEP_FACTS.includes(fact)) {
      const likely = nearest(fact, STEP_FACTS) ?? `result.${fact}`
      return this.#refuse(use, `A step has no ${quote(fact)}. Did you mean steps.${stepId}.${likely}?`)
    }
    if (this.#steps !== 'all') this.#steps.add(position)
  }

  /** A name that only a later step gives may well be an input too. One that a step alongside gives is a slip. */
  #checkOutput(name: string, use: Use): void {
    const { outputs, inputSchema } = this.#linker.flow
    const givers = own(outputs, name) ?? []
    if (givers.some((position) => this.#isAncestor(position))) return
    const alongside = givers.find(
      (position) => position !== this.#position && !this.#isAncestor(this.#position, position),
    )
    if (alongside === undefined || fieldsOf(inputSchema).some((field) => field.name === name)) return
    this.#refuse(use, `${this.#describeNonAncestor(alongside, name)} If an input is meant, write inputs.${name}.`)
  }

  #describeNonAncestor(position: number, variable: string): string {
    const { places } = this.#linker.flow
    const [reader, giver] = [at(places, this.#position).stepId, at(places, position).stepId]
    if (position === this.#position) return `The step ${quote(reader)} reads ${variable}, which is its own result.`
    const cure = this.#isAncestor(this.#position, position)
      ? 'which runs after it.'
      : `on which it does not depend. Add ${quote(giver)} to its \`dependencies\`.`
    return `The step ${quote(reader)} reads ${variable}, from the step ${quote(giver)}, ${cure}`
  }
}
