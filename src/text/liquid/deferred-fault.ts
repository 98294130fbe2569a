import { Drop } from 'liquidjs'
import { Fault } from '../../kernel/faults.js'

/**
 * Stands for a value that cannot be worked out. Liquid evaluates both sides of `and` and `or`, so this fails only once
 * it is needed: `score != null and score > 3` then guards as it reads.
 */
export class DeferredFault extends Drop {
  readonly #fault: () => Fault

  constructor(message: string, operands: unknown[]) {
    super()
    this.#fault = () => new Fault('template_error', message, { operands })
  }

  override valueOf(): never {
    throw this.#fault()
  }

  toJSON(): never {
    throw this.#fault()
  }
}
