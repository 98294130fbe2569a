// An object's key says what its value is, as a label does in prose.

export interface Place {
  /** The last words of the keys that lead here. */
  path: string
  /** What the detectors read before the value. */
  label?: string
}

export const TOP: Place = { path: '' }

/** Words that say which of several values it is, and so leave the meaning of `phone` in `phone_home` alone. */
const QUALIFIER =
  / (?:numbers?|num|no|nr|values?|raw|digits|list|home|work|office|desk|business|personal|primary|secondary|main|direct|alt|other|day|evening|national|international|e|formatted)(?= |$)/g

/** A plural names all that lies under it, as in `phones.kim`. */
const LABELS: [label: string, path: RegExp][] = [
  [
    'phone: ',
    / (?:(?:tele|cell|mobile|home|work)?phone(?:number|s.*)?|tel|tel[eé]fono?|telefonnummer|téléphone|mobile|cell|fax|whats ?app|msisdn|landline|тел(?:ефон)?|电话|手机|電話(?:番号)?)$/,
  ],
  ['ssn: ', / (?:ssn(?:s.*)?|social ?security)$/],
  ['api key: ', / (?:(?:api|secret|access) ?(?:key|token)(?:s.*)?|client ?secret|auth ?token|[a-z]+ token)$/],
]

export function placeUnder(parent: Place, key: string): Place {
  const words = ` ${key.slice(-100)}`
    .normalize('NFC')
    .replace(/(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})|\P{L}+/gu, ' ')
    .toLowerCase()
    .replace(QUALIFIER, '')
    .trim()
  if (!words) return parent
  const path = `${parent.path} ${words}`.slice(-60)
  return { path, label: LABELS.find(([, form]) => form.test(path))?.[0] }
}
