// The headers that an `http` step adds to its service's.
import { Fault } from '../../kernel/faults.js'
import { isObject } from '../../kernel/json.js'
import { quote } from '../../kernel/wording.js'
import { fieldsOf } from '../../text/body-format.js'
import { HEADER_NAME } from '../../tools/schema.js'
import { mustBe } from './settings.js'

const FRAMING =
  /^(?:host|content-length|transfer-encoding|connection|keep-alive|upgrade|te|trailer|expect|proxy-connection|proxy-authorization)$/

function whyRefused(name: string, value: string, serviceHeaders: string[]): string | undefined {
  if (!new RegExp(HEADER_NAME).test(name)) return 'that is not the name of a header'
  if (name === 'content-type') return '`contentType` sets it'
  if (name === 'idempotency-key') return '`idempotencyKey` sets it'
  if (FRAMING.test(name)) return 'it frames the request'
  if (serviceHeaders.includes(name)) return "the service's configuration sets it"
  if (/[\r\n]/.test(value)) return 'its value holds a line break'
  if (/[^\t -~]/.test(value)) return 'its value is not printable ASCII. Encode it, as with `url_encode`'
  return undefined
}

/** `serviceHeaders` are names, in lower case. No message holds a value, which may be a token. */
export function checkedHeaders(headers: unknown, serviceHeaders: string[]): [string, string][] {
  if (!isObject(headers)) throw mustBe('an object', 'headers', headers)
  return fieldsOf(headers).map(([name, value]) => {
    const cause = whyRefused(name.toLowerCase(), value, serviceHeaders)
    if (cause)
      throw new Fault(
        'template_error',
        `\`headers\` cannot set ${quote(name)}: ${cause}.`,
        /^its value/.test(cause) ? { operands: [value] } : {},
      )
    return [name, value]
  })
}
