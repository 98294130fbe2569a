// Foreign names as ids, and the way from a name back to what it means.
import { quote } from '../kernel/wording.js'
import type { Entry } from './entry.js'

const LONGEST_ID = 128

export const VARIABLE_NAME = /^[\p{L}_][\p{L}\p{N}_-]{0,127}$/u

export function toId(name: string): string {
  const plain = name
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .replace(/[^\w.-]+/g, '-')
  return plain.replace(/^[._-]+/, '').slice(0, LONGEST_ID) || 'unnamed'
}

export function toStepId(name: string): string {
  return toId(name).replaceAll('.', '-')
}

/** Gives the id that is asked for, or the next free one of `id-2`, `id-3` and so on. */
export type Claim = (id: string) => string

export function claims(reserved: string[] = []): Claim {
  const uses = new Map(reserved.map((id) => [id, 1]))
  return (wanted) => {
    let id = wanted
    while (uses.has(id)) {
      const count = (uses.get(wanted) ?? 1) + 1
      uses.set(wanted, count)
      id = `${wanted.slice(0, LONGEST_ID - `-${count}`.length)}-${count}`
    }
    uses.set(id, 1)
    return id
  }
}

/** Claims an id for a definition, and says so when it is not the one that its name promises. */
export function claimId(claim: Claim, name: string, entry: Entry): string {
  const id = claim(toId(name))
  if (id !== name.replaceAll('/', '-')) {
    const reason = id === toId(name) ? 'is not a valid id' : 'is taken'
    entry.report(`${quote(name)} ${reason}, so this is imported as ${quote(id)}.`)
  }
  return id
}

/** Libraries repeat names. A name means its first item in the given group, or else its first in any group. */
export class NameIndex<Item> {
  readonly #groupsByName = new Map<string, Map<string, Item>>()

  add(name: string, group: string, item: Item): void {
    const groups = this.#groupsByName.get(name) ?? new Map<string, Item>()
    if (!groups.has(group)) groups.set(group, item)
    this.#groupsByName.set(name, groups)
  }

  find(name: string, group: string): Item | undefined {
    const groups = this.#groupsByName.get(name)
    return groups?.get(group) ?? groups?.values().next().value
  }
}
