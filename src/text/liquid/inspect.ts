import type { Problem } from '../../kernel/errors.js'
import { Fault } from '../../kernel/faults.js'
import { toPointer } from '../../kernel/json.js'
import { positionsIn } from '../position.js'
import { compile, hasMarkup, type Syntax } from './compile.js'
import type { Read } from './expressions.js'

export interface Use {
  read: Read
  /** A JSON pointer to the template that reads it. */
  path: string
  /** The template also has a variable of its own by this name, so it may not come from outside. */
  isLocal: boolean
  /** A loop goes over it. */
  isLooped?: boolean
  /** Where it is in the template, as the end of a message. */
  position: string
}

export interface Inspection {
  problems: Problem[]
  uses: Use[]
}

/** Looks at a condition, or at every string of a value template, without rendering it. */
export function inspect(syntax: Syntax, template: unknown, path: string): Inspection {
  const found: Inspection = { problems: [], uses: [] }
  function visit(value: unknown, at: string): void {
    if (typeof value === 'object' && value !== null) {
      for (const [key, member] of Object.entries(value)) visit(member, at + toPointer([key]))
    }
    if (typeof value !== 'string' || (syntax === 'template' && !hasMarkup(value))) return
    try {
      const { reads, locals, places } = compile(syntax, value)
      const localNames = new Set(locals)
      const positionOf = positionsIn(value)
      for (const [index, read] of reads.entries()) {
        const { offset, isLooped } = places[index] ?? {}
        const position = offset === undefined ? '' : positionOf(offset)
        found.uses.push({ read, path: at, isLocal: localNames.has(read[0] ?? ''), isLooped, position })
      }
    } catch (error) {
      if (!(error instanceof Fault)) throw error
      found.problems.push({ path: at, message: error.message })
    }
  }
  visit(template, path)
  return found
}
