import { Fault } from '../../kernel/faults.js'
import type { Job } from '../../kernel/job.js'
import { isObject, type JsonObject, toText } from '../../kernel/json.js'
import type { Limits } from '../../kernel/limits.js'
import { describeValue, quote } from '../../kernel/wording.js'
import { isQuickRender } from '../../text/jobs.js'
import { loadFilters, Renderer } from '../../text/liquid/render.js'
import type { RenderedRequest } from '../core/stored.js'

interface Templates {
  path?: string
  query?: unknown
  body?: unknown
  idempotencyKey?: string
}

const encode = (text: string): string => encodeURIComponent(text.toWellFormed())

function encodePathPart(text: string): string {
  if (['', '.', '..'].includes(text))
    throw new Fault('template_error', `${quote(text)} cannot be put into a path, where it would lead somewhere else`)
  return encode(text)
}

function queryOf(query: unknown): string {
  if (!isObject(query)) throw new Fault('template_error', `\`query\` must be an object, not ${describeValue(query)}.`)
  const pairs = Object.entries(query).flatMap(([name, values]) =>
    [values].flat().flatMap((value) => (value === null ? [] : `${encode(name)}=${encode(toText(value))}`)),
  )
  return pairs.join('&')
}

function renderRequest(
  { templates, variables }: { templates: Templates; variables: JsonObject },
  limits: Limits,
): RenderedRequest {
  const renderer = new Renderer(variables, limits)
  const path = renderer.text(templates.path ?? '', encodePathPart)
  if (/\/(?:\.|%2e){1,2}(?:[/?]|$)|\\/i.test(path.replace(/\?.*/s, '')))
    throw new Fault('template_error', `The path ${quote(path)} would lead somewhere else.`)
  const query = queryOf(renderer.value(templates.query ?? {}) ?? {})
  const request: RenderedRequest = { target: query ? `${path}${path.includes('?') ? '&' : '?'}${query}` : path }

  if (templates.body !== undefined) request.body = renderer.value(templates.body)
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

export const renderRequestJob: Job<Parameters<typeof renderRequest>[0], RenderedRequest> = {
  module: import.meta.url,
  name: 'Rendering the request',
  timeLimit: 'renderMs',
  isSmall: ({ templates }) => isQuickRender(templates),
  load: ({ templates }) => loadFilters(templates),
  run: renderRequest,
}
