import type { FastifyRequest } from 'fastify'
import { invalid, refuseIfAny, ServiceError } from '../kernel/errors.js'
import { Fault } from '../kernel/faults.js'
import type { RunJob } from '../kernel/job.js'
import type { Path } from '../kernel/json.js'
import type { Limits } from '../kernel/limits.js'
import { clip, messageOf, quote } from '../kernel/wording.js'
import { whyTooCrowded } from '../text/crowded-json.js'
import { parseExact } from '../text/exact-json.js'
import { decodeUtf8 } from '../text/plain.js'
import { readYamlJob } from '../text/yaml-job.js'

const JSON_TYPE = /^application\/(?:[\w.-]+\+)?json$/
const YAML_TYPE = /^(?:application|text)\/(?:x-|[\w.-]+\+)?yaml$/

function malformed(messages: string[]): ServiceError {
  const problems = messages.map((message) => ({ path: '', message }))
  return invalid(problems, 'INVALID_FORMAT')
}

function decode(bytes: Buffer): string {
  try {
    return decodeUtf8(bytes)
  } catch {
    throw malformed(['The body is not UTF-8 text.'])
  }
}

function parseJsonBody(text: string, limits: Limits): unknown {
  const message = whyTooCrowded(text, limits)
  if (message) throw invalid([{ path: '', message }])
  try {
    return parseExact(text)
  } catch (error) {
    throw malformed([`The body is not valid JSON: ${clip(messageOf(error), 200)}.`])
  }
}

async function parseYamlBody(text: string, verbatim: Path[], run: RunJob): Promise<unknown> {
  const { value, slips, problems } = await run(readYamlJob, { text, verbatim }).catch((error: unknown) => {
    throw error instanceof Fault
      ? new ServiceError('PROCESSING_FAILED', `${error.message} JSON is much quicker to read.`)
      : error
  })
  if (slips.length > 0) throw malformed(slips.map(({ line, message }) => `Line ${line}: ${message}`))
  refuseIfAny(problems)
  return value
}

/** An empty body is undefined, whatever type it claims. */
export async function parseBody(
  { body: bytes, headers }: FastifyRequest,
  { run, limits }: { run: RunJob; limits: Limits },
  verbatim: Path[] = [],
): Promise<unknown> {
  if (!Buffer.isBuffer(bytes) || bytes.length === 0) return undefined
  const mediaType = headers['content-type']?.replace(/;.*/s, '').trim().toLowerCase() ?? ''
  if (!JSON_TYPE.test(mediaType) && !YAML_TYPE.test(mediaType)) {
    const sent = mediaType ? `is ${quote(mediaType)}` : 'is missing'
    throw new ServiceError('INVALID_FORMAT', `The Content-Type ${sent}. Send application/json or application/yaml.`, {
      status: 415,
    })
  }
  const text = decode(bytes)
  if (!text.trim()) return undefined
  return JSON_TYPE.test(mediaType) ? parseJsonBody(text, limits) : parseYamlBody(text, verbatim, run)
}
