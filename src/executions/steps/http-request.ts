import { Fault } from '../../kernel/faults.js'
import type { Job } from '../../kernel/job.js'
import { isObject, type JsonObject } from '../../kernel/json.js'
import { quote } from '../../kernel/wording.js'
import { fieldsOf } from '../../text/body-format.js'
import { isQuickRender } from '../../text/jobs.js'
import { loadFilters, Renderer } from '../../text/liquid/render.js'
import { isJsonType } from '../../text/media-type.js'
import type { Service } from '../../tools/schema.js'
import type { RenderedRequest } from '../core/stored.js'
import { renderBody } from './http-body.js'
import { checkedHeaders } from './http-headers.js'
import { mustBe } from './settings.js'

interface Templates {
  path?: string
  query?: unknown
  headers?: unknown
  body?: unknown
  idempotencyKey?: string
}

interface RequestParts {
  templates: Templates
  /** The step's `contentType`, which wins over the service's. */
  contentType?: string
  service: ServiceForm
}

/** What rendering must know of a service: the names of its headers in lower case, and the value of its `content-type`. */
export interface ServiceForm {
  headers: string[]
  contentType?: string
}

export function formOf(service: Service | undefined): ServiceForm {
  const headers = new Headers(service?.headers)
  return { headers: [...headers.keys()], contentType: headers.get('content-type') ?? undefined }
}

const encode = (text: string): string => encodeURIComponent(text.toWellFormed())

function encodePathPart(text: string): string {
  if (['', '.', '..'].includes(text))
    throw new Fault('template_error', `${quote(text)} cannot be put into a path, where it would lead somewhere else`, {
      operands: [text],
    })
  return encode(text)
}

function queryOf(query: unknown): string {
  if (!isObject(query)) throw mustBe('an object', 'query', query)
  return fieldsOf(query)
    .map((field) => field.map(encode).join('='))
    .join('&')
}

/** What a step does not use is left out, since a fork tells by the stored request whether a call is the same one. */
export function renderRequest({ templates, contentType, service }: RequestParts, renderer: Renderer): RenderedRequest {
  const path = renderer.text(templates.path ?? '', encodePathPart)
  if (/\/(?:\.|%2e){1,2}(?:[/?]|$)|\\/i.test(path.replace(/\?.*/s, '')))
    throw new Fault('template_error', `The path ${quote(path)} would lead somewhere else.`)
  const query = queryOf(renderer.value(templates.query ?? {}) ?? {})
  const request: RenderedRequest = { target: query ? `${path}${path.includes('?') ? '&' : '?'}${query}` : path }

  const headers = checkedHeaders(renderer.value(templates.headers ?? {}) ?? {}, service.headers)
  if (headers.length > 0) request.headers = headers
  if (contentType !== undefined) request.contentType = contentType
  if (templates.body !== undefined) {
    if (service.contentType && !isJsonType(service.contentType)) request.contentType ??= service.contentType
    request.body = renderBody(renderer, templates.body, request.contentType)
  }
  if (templates.idempotencyKey === undefined) return request
  // A header carries printable ASCII only.
  const idempotencyKey = renderer
    .text(templates.idempotencyKey)
    .trim()
    .replace(/[^ -~]+/g, encode)
  if (!idempotencyKey)
    throw new Fault('template_error', '`idempotencyKey` came out empty, so different calls would look like one.')
  return { ...request, idempotencyKey }
}

export const renderRequestJob: Job<RequestParts & { variables: JsonObject }, RenderedRequest> = {
  module: import.meta.url,
  name: 'Rendering the request',
  timeLimit: 'renderMs',
  isSmall: ({ templates }) => isQuickRender(templates),
  load: ({ templates }) => loadFilters(templates),
  run: (rendering, limits) => renderRequest(rendering, new Renderer(rendering.variables, limits)),
}
