import type { Problem } from '../../kernel/errors.js'
import { Fault } from '../../kernel/faults.js'
import { toPointer } from '../../kernel/json.js'
import { compile, hasMarkup, type Syntax } from './compile.js'
import type { Read } from './expressions.js'

export interface Use {
  read: Read
  /** A JSON pointer to the template that reads it. */
  path: string
  /** The template also has a variable of its own by this name, so it may not come from outside. */
  isLocal: boolean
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
      const { reads, locals } = compile(syntax, value)
      const localNames = new Set(locals)
      for (const read of reads) found.uses.push({ read, path: at, isLocal: localNames.has(read[0] ?? '') })
    } catch (error) {
      if (!(error instanceof Fault)) throw error
      found.problems.push({ path: at, message: error.message })
    }
  }
  visit(template, path)
  return found
}
