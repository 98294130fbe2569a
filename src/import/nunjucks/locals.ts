// The variables that a template makes itself, with `for` and `set`.
import { own } from '../../kernel/json.js'
import { quote } from '../../kernel/wording.js'
import { BUILT_IN_VARIABLES } from '../../workflows/program.js'
import { Unconvertible } from './expression.js'
import { LIQUID_WORDS, plain, type Value } from './liquid.js'
import type { Binding } from './translate.js'

const RESERVED = [...BUILT_IN_VARIABLES, ...LIQUID_WORDS, 'forloop']
const LOOP_VARIABLES: Record<string, Value> = {
  index: plain('forloop.index', 'number'),
  index0: plain('forloop.index0', 'number'),
  revindex: plain('forloop.rindex', 'number'),
  revindex0: plain('forloop.rindex0', 'number'),
  length: plain('forloop.length', 'number'),
  first: plain('forloop.first'),
  last: plain('forloop.last'),
}

/** `kept` is a variable of a tag that stayed text. What reads it stays text too, or it would print nothing. */
export type Local = Value | 'kept'

/** A local variable's name in Liquid, changed where it would hide a built-in one. */
export function localName(name: string): string {
  return RESERVED.includes(name) ? `${name}_` : name
}

export class Locals {
  readonly #values = new Map<string, Local>()
  #openLoops = 0

  get(name: string): Local | undefined {
    return this.#values.get(name)
  }

  set(name: string, local: Local): void {
    this.#values.set(name, local)
  }

  /** With `bound` in force for as long as `write` runs. */
  within(bound: [string, Local][], write: () => string): string {
    const outer = bound.map(([name]) => [name, this.#values.get(name)] as const)
    for (const [name, local] of bound) this.#values.set(name, local)
    const written = write()
    for (const [name, local] of outer) {
      if (local) this.#values.set(name, local)
      else this.#values.delete(name)
    }
    return written
  }

  withinLoop(bound: [string, Local][], write: () => string): string {
    this.#openLoops++
    const written = this.within(bound, write)
    this.#openLoops--
    return written
  }

  bindingOf([name = '', key = '']: string[]): Binding | undefined {
    const fact = name === 'loop' && this.#openLoops > 0 ? own(LOOP_VARIABLES, key) : undefined
    if (fact) return { value: fact, length: 2, isDeclared: true }
    const local = this.#values.get(name)
    if (local === 'kept') throw new Unconvertible(`${quote(name)} comes from a tag that is kept as text.`)
    return local && { value: local, isDeclared: true }
  }
}
