// Extends Ajv's `anyOf` and `oneOf`, which neither say which branch an error is of, nor undo what a failed branch did.
import { _, type Ajv, type CodeKeywordDefinition, type KeywordCxt, Name } from 'ajv'
import { isObject, type JsonObject } from '../kernel/json.js'

/** What the error of a failed union says. The errors of its branches come right before it, in order. */
export interface UnionParams {
  /** For each branch, how many errors the union had once that branch was tried. */
  ends: number[]
  /** Two branches of a `oneOf` that both fit. */
  passing?: [number, number] | null
}

/** Our own keyword. It lists the properties that a schema has defaults for, and runs before Ajv fills them in. */
export const NOTE_DEFAULTS = '$noteDefaults'

/**
 * The `this` of one check. Ajv fills in defaults behind a `$ref` even in a branch that then fails, which would give
 * one variant of a union the fields of another.
 */
export class FilledDefaults {
  readonly places: [JsonObject, string][] = []

  undoSince(count: number): void {
    for (const [holder, name] of this.places.splice(count)) delete holder[name]
  }
}

function noteDefaults(this: FilledDefaults, names: string[], value: unknown): boolean {
  if (isObject(value)) for (const name of names) if (value[name] === undefined) this.places.push([value, name])
  return true
}

/** The count of errors so far, in the code that Ajv generates. */
const ERROR_COUNT = new Name('errors')

function watchBranches(cxt: KeywordCxt): void {
  const { gen } = cxt
  const ends = gen.const('ends', _`[]`)
  const tryBranch = cxt.subschema.bind(cxt)
  cxt.subschema = (branch, valid) => {
    const filledBefore = gen.const('filled', _`this.places.length`)
    const tried = tryBranch(branch, valid)
    gen.code(_`${ends}.push(${ERROR_COUNT} - ${cxt.errsCount})`)
    gen.if(_`!${valid}`, () => gen.code(_`this.undoSince(${filledBefore})`))
    cxt.setParams({ ends }, true)
    return tried
  }
}

/** Needs Ajv's `passContext` option. */
export function trackBranches(ajv: Ajv): void {
  ajv.addKeyword({ keyword: NOTE_DEFAULTS, schemaType: 'array', errors: false, validate: noteDefaults })
  for (const keyword of ['anyOf', 'oneOf']) {
    const original = ajv.getKeyword(keyword) as CodeKeywordDefinition
    ajv.removeKeyword(keyword).addKeyword({
      ...original,
      before: 'allOf',
      error: {
        message: 'must fit one of the choices',
        params: ({ params }) => _`{ends: ${params.ends ?? _`[]`}, passing: ${params.passing ?? null}}`,
      },
      code(cxt) {
        watchBranches(cxt)
        original.code(cxt)
      },
    })
  }
}
