// Reduces the errors of a failed `anyOf` or `oneOf` to one problem, about the branch that fits best.
import type { ErrorObject } from 'ajv'
import { MOST_PROBLEMS, type Problem } from '../kernel/errors.js'
import { canonicalJson, isLongInteger, isObject, type JsonObject, own, toPointer, toText } from '../kernel/json.js'
import { toProblems } from '../kernel/problems.js'
import { plural } from '../kernel/wording.js'
import { wrongFileType } from './file-rules.js'
import type { UnionParams } from './union-keywords.js'

/** The errors of one branch. */
type Branch = ErrorObject[]

/** An error outside any union, or a failed union with the errors of its best branch. */
interface ErrorGroup {
  path: string
  errors: ErrorObject[]
}

interface Discriminator {
  propertyName: string
  mapping?: JsonObject
}

/** How many of a branch's problems its one message spells out. */
const MOST_SPELT_OUT = 10

const isChoice = ({ keyword }: ErrorObject): boolean => keyword === 'const' || keyword === 'enum'
const choicesOf = ({ keyword, params }: ErrorObject): unknown[] =>
  keyword === 'const' ? [params.allowedValue] : (params.allowedValues as unknown[])
const typesOf = ({ params }: ErrorObject): string[] => [params.type as string | string[]].flat()

/** The first error of each branch that passes `test`, provided that every branch has one. */
function sharedBy(branches: Branch[], test: (error: ErrorObject) => boolean): ErrorObject[] | undefined {
  const found = branches.flatMap((branch) => branch.find(test) ?? [])
  return found.length === branches.length ? found : undefined
}

/** When every branch lists what may be at `path`, and the value is in no list: one error with all the choices. */
function mergeChoices(branches: Branch[], path: string): Branch | undefined {
  const shared = sharedBy(branches, (error) => isChoice(error) && error.instancePath === path) ?? []
  const [first, second] = shared
  if (!first || !second) return undefined
  const distinct = new Map(shared.flatMap(choicesOf).map((choice) => [canonicalJson(choice), choice]))
  return [{ ...first, keyword: 'enum', params: { allowedValues: [...distinct.values()] } }]
}

/** When every branch takes another type of file: one error with all the types. */
function mergeFileTypes(branches: Branch[], path: string): Branch | undefined {
  const shared = sharedBy(branches, (error) => error.keyword === 'contentMediaType' && error.instancePath === path)
  const first = shared?.[0]
  if (!first) return undefined
  const types = [...new Set(shared.flatMap(({ params }) => params.types as string[]))]
  const given = first.params.given as string
  return [{ ...first, params: { types, given }, message: wrongFileType(types, given) }]
}

function discriminatorOf({ parentSchema, data }: ErrorObject): Discriminator | undefined {
  const discriminator: unknown = parentSchema?.discriminator
  return isObject(data) && isObject(discriminator) ? (discriminator as unknown as Discriminator) : undefined
}

/** The branch that the value's tag names, by the `mapping` or else by the end of the branch's `$ref`. */
function namedBranch(union: ErrorObject, { propertyName, mapping }: Discriminator): number {
  const tag = toText(own(union.data as JsonObject, propertyName))
  const target = toText(own(mapping, tag) ?? tag)
  return (union.schema as JsonObject[]).findIndex(({ $ref }) => $ref === target || toText($ref).endsWith(`/${target}`))
}

function fewest(branches: Branch[], counts: (error: ErrorObject) => boolean): Branch[] {
  const totals = branches.map((branch) => branch.filter(counts).length)
  const least = totals.reduce((a, b) => Math.min(a, b))
  return branches.filter((_branch, index) => totals[index] === least)
}

/** Among branches of the value's type: the one with the right tag, then with the right keys, then the fewest errors. */
function closestOf(branches: Branch[], path: string, tag?: string): Branch {
  const isWrongTag = (error: ErrorObject): boolean => {
    if (!isChoice(error)) return false
    if (tag !== undefined) return error.instancePath === path + toPointer([tag])
    // With no discriminator, any field that has just one possible value is a tag.
    return error.instancePath.lastIndexOf('/') === path.length && choicesOf(error).length === 1
  }
  const tagged = fewest(branches, isWrongTag)
  const merged = mergeChoices(tagged, tagged[0]?.find(isWrongTag)?.instancePath ?? path)
  const keyed = fewest(tagged, ({ instancePath }) => instancePath === path)
  return merged ?? fewest(keyed, () => true)[0] ?? []
}

function bestOf(union: ErrorObject, branches: Branch[]): Branch {
  const { instancePath: path, data } = union
  const { passing } = union.params as UnionParams
  const discriminator = discriminatorOf(union)
  const tag = discriminator?.propertyName
  if (tag !== undefined && !Object.hasOwn(data as JsonObject, tag))
    return [{ ...union, keyword: 'required', params: { missingProperty: tag } }]
  if (passing) {
    const [first, second] = passing.map((index) => index + 1)
    return [{ ...union, message: `must fit only one of the choices in oneOf, but fits choices ${first} and ${second}` }]
  }
  const named = discriminator && branches[namedBranch(union, discriminator)]
  if (named) return named

  const isWrongType = (error: ErrorObject): boolean => error.keyword === 'type' && error.instancePath === path
  const isClosed = (error: ErrorObject): boolean => error.keyword === 'false schema' && error.instancePath === path
  const wrongTypes = branches.flatMap((branch) => branch.find(isWrongType) ?? [])
  const asNumber = wrongTypes.find((error) => typesOf(error).some((type) => type === 'number' || type === 'integer'))
  if (asNumber && isLongInteger(data)) return [asNumber]
  const rightTypes = branches.filter((branch) => !branch.some((error) => isWrongType(error) || isClosed(error)))
  if (rightTypes.length > 0) return mergeFileTypes(rightTypes, path) ?? closestOf(rightTypes, path, tag)
  const type = [...new Set(wrongTypes.flatMap(typesOf))]
  return type.length > 0 ? [{ ...union, keyword: 'type', params: { type } }] : [union]
}

/** Reads the errors from `start` up to `end`. It goes backwards, since a union's error follows those of its branches. */
function groupsIn(errors: ErrorObject[], start: number, end: number): ErrorGroup[] {
  const groups: ErrorGroup[] = []
  for (let index = end - 1; index >= start; index--) {
    const error = errors[index] as ErrorObject
    const { ends } = error.params as Partial<UnionParams>
    const first = index - (ends?.at(-1) ?? 0)
    const branches = ends?.map((last, branch) =>
      groupsIn(errors, first + (ends[branch - 1] ?? 0), first + last).flatMap((group) => group.errors),
    )
    groups.push({ path: error.instancePath, errors: branches ? bestOf(error, branches) : [error] })
    index = first
  }
  return groups.reverse()
}

/** The first problem of a group, with the others added to its message by their places inside the union. */
function toProblem({ path, errors }: ErrorGroup): Problem | undefined {
  const [first, ...others] = toProblems(errors)
  if (!first) return undefined
  const also = others.slice(0, MOST_SPELT_OUT - 1).map((other) => {
    const place = other.path.slice(path.length + 1)
    return ` Also${place && ` at ${place}`}: ${other.message}`
  })
  const rest = others.length > also.length ? ` (and ${plural(others.length - also.length, 'more problem')})` : ''
  return { path: first.path, message: first.message + also.join('') + rest }
}

/** Needs the errors of an Ajv that `trackBranches` has extended. */
export function toBestProblems(errors: ErrorObject[]): Problem[] {
  const problems = new Map<string, Problem>()
  for (const group of groupsIn(errors, 0, errors.length)) {
    const problem = toProblem(group)
    if (problem) problems.set(problem.path + problem.message, problem)
    if (problems.size >= MOST_PROBLEMS) break
  }
  return [...problems.values()]
}
