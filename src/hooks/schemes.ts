// How each kind of sender proves a delivery, and what tells one of its deliveries from another.
import { createHash, createHmac, timingSafeEqual } from 'node:crypto'
import { valueAt } from '../kernel/json.js'
import type { SignedRequest } from '../kernel/operation.js'
import { base64Of } from '../monitoring/schema.js'
import type { Hook } from './schema.js'

/** What the libraries of Standard Webhooks and of Stripe allow. */
const TOLERANCE_SECONDS = 300

type Sent = Pick<SignedRequest, 'headers' | 'bytes'>

/** What a delivery presents, beside what it must. */
interface Proof {
  /** A sender that is changing its secret signs with both. */
  presented: string[]
  /** Each way to write the right one. */
  expected: string[]
  /** Seconds since 1970, as they were sent, for a scheme that signs them. */
  timestamp?: string
}

interface Scheme {
  /** The headers that hold its credential, which templates do not see. */
  credentials: (hook: Hook) => string[]
  proofOf: (sent: Sent, hook: Hook) => Proof
  /** The same for each repeat of a delivery. Nothing, where a repeat cannot be told. */
  identityOf: (sent: Sent, body: unknown) => string | Buffer | undefined
  /** The field in which a form holds the whole body, as JSON. */
  jsonField?: string
}

/** Node gives a header's bytes as Latin-1, so that is how `prefix` becomes the bytes that were signed. */
function sign(key: string | Buffer, prefix: string, bytes: Buffer): Buffer {
  return createHmac('sha256', key).update(prefix, 'latin1').update(bytes).digest()
}

/** Of a list such as `t=1,v1=a,v1=b`, what follows each `label`. */
function labelled(label: string, separator: string, header = ''): string[] {
  const entries = header.split(separator).map((entry) => entry.trim())
  return entries.filter((entry) => entry.startsWith(label)).map((entry) => entry.slice(label.length))
}

const headerOf = ({ header = '' }: Hook): string => header.toLowerCase()

export const SCHEMES: Record<Hook['scheme'], Scheme> = {
  standard: {
    credentials: () => ['webhook-signature'],
    proofOf({ headers, bytes }, hook) {
      const { 'webhook-id': id, 'webhook-timestamp': timestamp = '' } = headers
      const signature = sign(Buffer.from(base64Of(hook), 'base64'), `${id}.${timestamp}.`, bytes)
      const presented = id ? labelled('v1,', ' ', headers['webhook-signature']) : []
      return { presented, expected: [signature.toString('base64')], timestamp }
    },
    identityOf: ({ headers }) => headers['webhook-id'],
  },
  github: {
    credentials: () => ['x-hub-signature-256', 'x-hub-signature'],
    proofOf: ({ headers, bytes }, { secret }) => ({
      presented: [headers['x-hub-signature-256'] ?? ''],
      expected: [`sha256=${sign(secret, '', bytes).toString('hex')}`],
    }),
    // X-GitHub-Delivery is not signed, so whoever had seen a delivery could send it again under a new one.
    identityOf: ({ bytes }) => bytes,
    jsonField: 'payload',
  },
  stripe: {
    credentials: () => ['stripe-signature'],
    proofOf({ headers: { 'stripe-signature': header }, bytes }, { secret }) {
      const [timestamp = ''] = labelled('t=', ',', header)
      // The key is the secret's own text, "whsec_" and all, though it looks like one of Standard Webhooks.
      const expected = [sign(secret, `${timestamp}.`, bytes).toString('hex')]
      return { presented: labelled('v1=', ',', header), expected, timestamp }
    },
    // Each attempt is signed anew, and its body may differ. The event's id does not, and is signed with the body.
    identityOf({ bytes }, body) {
      const eventId = valueAt(body, ['id'])
      return typeof eventId === 'string' && eventId ? eventId : bytes
    },
  },
  hmac: {
    credentials: (hook) => [headerOf(hook)],
    proofOf({ headers, bytes }, hook) {
      const signature = sign(hook.secret, '', bytes)
      const hex = signature.toString('hex')
      return {
        presented: [String(headers[headerOf(hook)]).replace(/^sha256=/i, '')],
        expected: [hex, hex.toUpperCase(), signature.toString('base64'), signature.toString('base64url')],
      }
    },
    identityOf: ({ bytes }) => bytes,
  },
  bearer: {
    credentials: () => ['authorization'],
    proofOf: ({ headers: { authorization = '' } }, { secret }) => ({
      presented: /^Bearer +(.+)$/i.exec(authorization)?.slice(1) ?? [],
      expected: [secret.trim()],
    }),
    identityOf: ({ headers }) => headers['idempotency-key'] || undefined,
  },
}

/** Digests have one length, so that the time of a comparison does not even tell how long a secret is. */
const toComparable = (text: string): Buffer => createHash('sha256').update(text).digest()

/** Why the delivery is not to be believed, for the operator's log. */
export function whyUnverified(sent: Sent, hook: Hook, now: number): string | undefined {
  const { presented, expected, timestamp } = SCHEMES[hook.scheme].proofOf(sent, hook)
  const right = expected.map(toComparable)
  if (!presented.map(toComparable).some((given) => right.some((each) => timingSafeEqual(given, each))))
    return 'Its signature is missing or wrong'
  if (timestamp === undefined) return undefined
  const isFresh = /^\d+$/.test(timestamp) && Math.abs(Math.floor(now / 1000) - Number(timestamp)) <= TOLERANCE_SECONDS
  return isFresh ? undefined : `Its time is more than ${TOLERANCE_SECONDS} s from this machine's`
}
