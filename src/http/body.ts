import type { FastifyRequest } from 'fastify'
import { refuseIfAny, ServiceError } from '../kernel/errors.js'
import { Fault } from '../kernel/faults.js'
import type { RunJob } from '../kernel/job.js'
import type { Path } from '../kernel/json.js'
import type { Limits } from '../kernel/limits.js'
import type { Operation } from '../kernel/operation.js'
import { decodeBody, isJsonType, malformed, mediaTypeOf, parseJsonBody, unsupportedType } from '../text/json-body.js'
import { readYamlJob } from '../text/yaml-job.js'

const YAML_TYPE = /^(?:application|text)\/(?:x-|[\w.-]+\+)?yaml$/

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

/** Only a body with no printable ASCII is decoded to tell. */
function isBlank(bytes: Buffer): boolean {
  return bytes.every((byte) => byte <= 0x20 || byte > 0x7e) && !decodeBody(bytes).trim()
}

/** An empty body is undefined, whatever type it claims. */
export async function parseBody(
  { body: bytes, headers }: Pick<FastifyRequest, 'body' | 'headers'>,
  { run, limits }: { run: RunJob; limits: Limits },
  { verbatim = [], body: schema }: Pick<Operation, 'verbatim' | 'body'> = {},
): Promise<unknown> {
  if (!Buffer.isBuffer(bytes) || bytes.length === 0) return undefined
  const mediaType = mediaTypeOf(headers['content-type'])
  if (!isJsonType(mediaType) && !YAML_TYPE.test(mediaType)) throw unsupportedType(mediaType, 'application/yaml')
  if (isBlank(bytes)) return undefined
  return isJsonType(mediaType) ? parseJsonBody(bytes, limits, schema) : parseYamlBody(decodeBody(bytes), verbatim, run)
}
