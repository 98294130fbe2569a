// The inputs that a workflow's templates read, and those of them that its `inputSchema` rules out.
import type { InputRead } from '../definitions/kind.js'
import { MOST_PROBLEMS, type Problem } from '../kernel/errors.js'
import { isObject, type JsonObject, own } from '../kernel/json.js'
import { nearest, quote } from '../kernel/wording.js'
import type { Use } from '../text/liquid/inspect.js'
import { referredBy, subschemasOf } from '../text/subschemas.js'

/** Its `read` starts at the inputs. */
export interface InputUse extends Pick<Use, 'read' | 'path' | 'position' | 'isLooped'> {
  isOptional?: boolean
  /** It is declared, as something other than text. */
  isJson?: boolean
}

/** Liquid gives this for any text, list or object. */
const SIZE = 'size'

export function listInputs(uses: InputUse[]): InputRead[] {
  const inputs = new Map<string, InputRead>()
  for (const { read, isLooped, isJson: isDeclared, isOptional = false } of uses) {
    const [name, member] = read
    if (name === undefined) continue
    const known = inputs.get(name)
    const isJson = isLooped || isDeclared || (member !== undefined && member !== SIZE) || known?.takes === 'json'
    inputs.set(name, { name, takes: isJson ? 'json' : 'text', isOptional: isOptional && known?.isOptional !== false })
  }
  return [...inputs.values()]
}

const propertiesOf = ({ properties }: JsonObject): JsonObject => (isObject(properties) ? properties : {})

/** Every key that a value of `schema` can have. Nothing if they cannot be listed. */
function keysAllowedBy(schema: JsonObject, root: JsonObject): Set<string> | undefined {
  if (schema.additionalProperties === false)
    return schema.patternProperties ? undefined : new Set(Object.keys(propertiesOf(schema)))
  if (schema.unevaluatedProperties !== false) return undefined
  const parts = Array.from(subschemasOf(root), ([part]) => part)
  if (parts.some((part) => part.patternProperties || part.additionalProperties)) return undefined
  return new Set(parts.flatMap((part) => Object.keys(propertiesOf(part))))
}

export function findRuledOut(uses: InputUse[], root: JsonObject): Problem[] {
  const allowed = new Map<JsonObject, Set<string> | undefined>()
  function whyRuledOut(read: string[]): string | undefined {
    let written: unknown = root
    for (const [depth, key] of read.entries()) {
      if (!isObject(written)) break
      const referred = referredBy(written, root)
      const schema = isObject(referred) && !written.properties ? referred : written
      if (!allowed.has(schema)) allowed.set(schema, keysAllowedBy(schema, root))
      const keys = allowed.get(schema)
      if (keys && !keys.has(key) && (key !== SIZE || depth === 0)) {
        const likely = nearest(key, keys)
        const cure = likely ? `Did you mean ${quote(likely)}?` : 'Add it to the `properties`.'
        return `The input ${quote(read.slice(0, depth + 1).join('.'))} is read here, but \`inputSchema\` does not allow it. ${cure}`
      }
      written = own(propertiesOf(schema), key)
    }
    return undefined
  }
  const problems: Problem[] = []
  for (const { read, path, position, isOptional } of uses) {
    const message = !isOptional && problems.length < MOST_PROBLEMS && whyRuledOut(read)
    if (message) problems.push({ path, message: message + position })
  }
  return problems
}
