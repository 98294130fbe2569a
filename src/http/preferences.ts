// The `Prefer` header of RFC 7240. Only `return=minimal` is honoured.

/** A preference runs to the next comma that is not inside quotation marks. */
const PREFERENCE = /(?:[^,"]|"(?:[^"\\]|\\.)*"?)+/g
const RETURN = /^\s*return\s*(?:=\s*("[^"]*"|[^\s;]+)\s*)?(?:;|$)/i

export const MINIMAL = 'return=minimal'

/** Names ignore case and values do not. Of a preference that is given twice, the first counts. */
export function prefersMinimal(header: string | string[] | undefined): boolean {
  if (header === undefined) return false
  const preferences = String(header).match(PREFERENCE) ?? []
  const value = preferences.map((preference) => RETURN.exec(preference)).find(Boolean)?.[1]
  return value === 'minimal' || value === '"minimal"'
}
