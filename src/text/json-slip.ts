// Where text stops being JSON. Only the wording of `JSON.parse`'s error says so, in one of three ways.
import { messageOf } from '../kernel/wording.js'
import { lineAt } from './plain.js'
import type { Slip } from './yaml.js'

const AT_POSITION = /^(?<cause>.*?)(?: in JSON)? at position (?<position>\d+)/
const IN_EXCERPT =
  /^Unexpected token '(?<token>[^])', (?<isCut>\.\.\.)?"(?<excerpt>[^]*)"(?:\.\.\.)? is not valid JSON$/
/** How far before the token an excerpt starts, when it is cut from a longer text. */
const EXCERPT_LEAD = 10

function locate(text: string, said: string): Slip {
  const { token, isCut, excerpt = '' } = IN_EXCERPT.exec(said)?.groups ?? {}
  if (token !== undefined) {
    const index = text.indexOf(excerpt) + (isCut ? EXCERPT_LEAD : excerpt.indexOf(token))
    return { line: lineAt(text, index), message: `Unexpected character ${JSON.stringify(token)}` }
  }
  const { cause = said, position = text.trimEnd().length } = AT_POSITION.exec(said)?.groups ?? {}
  return { line: lineAt(text, Number(position)), message: cause }
}

/** Nothing when `text` is JSON. */
export function findJsonSlip(text: string): Slip | undefined {
  try {
    JSON.parse(text)
    return undefined
  } catch (error) {
    return locate(text, messageOf(error))
  }
}

/** Files are read as YAML, which takes `{"a": tru}` without complaint, and explains other slips in its own terms. */
export function findSlipInJsonFile(path: string, text: string): Slip | undefined {
  const slip = /\.json$/i.test(path) ? findJsonSlip(text) : undefined
  return slip && { line: slip.line, message: `Not valid JSON: ${slip.message}.` }
}
