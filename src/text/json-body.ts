// Reads the JSON body of a request, or words its refusal.
import type { TSchema } from 'typebox'
import { invalid, refuseIfAny, ServiceError } from '../kernel/errors.js'
import type { Limits } from '../kernel/limits.js'
import { checkOpening } from '../kernel/validation.js'
import { clip, messageOf, quote } from '../kernel/wording.js'
import { surveyJson } from './crowded-json.js'
import { parseExact } from './exact-json.js'
import { decodeUtf8 } from './plain.js'

export const FORM_TYPE = 'application/x-www-form-urlencoded'

export function mediaTypeOf(contentType = ''): string {
  return contentType.replace(/;.*/s, '').trim().toLowerCase()
}

export function isJsonType(mediaType: string): boolean {
  return /^application\/(?:[\w.-]+\+)?json$/.test(mediaType)
}

/** `alternative` is the type that is taken besides JSON. */
export function unsupportedType(mediaType: string, alternative: string): ServiceError {
  const sent = mediaType ? `is ${quote(mediaType)}` : 'is missing'
  const message = `The Content-Type ${sent}. Send application/json or ${alternative}.`
  return new ServiceError('INVALID_FORMAT', message, { status: 415 })
}

export function malformed(messages: string[]): ServiceError {
  const problems = messages.map((message) => ({ path: '', message }))
  return invalid(problems, 'INVALID_FORMAT')
}

export function decodeBody(bytes: Uint8Array): string {
  try {
    return decodeUtf8(bytes)
  } catch {
    throw malformed(['The body is not UTF-8 text.'])
  }
}

/** With `schema`, a body of many values is refused unparsed for a problem among its first. */
export function parseJsonBody(bytes: Uint8Array, limits: Limits, schema?: TSchema): unknown {
  const { problem, opening } = surveyJson(bytes, limits)
  if (problem) throw invalid([problem])
  if (opening && schema) refuseIfAny(checkOpening(schema, opening))
  const text = decodeBody(bytes)
  try {
    return parseExact(text)
  } catch (error) {
    throw malformed([`The body is not valid JSON: ${clip(messageOf(error), 200)}.`])
  }
}
