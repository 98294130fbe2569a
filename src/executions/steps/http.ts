import Type from 'typebox'
import { type Problem, under } from '../../kernel/errors.js'
import { own } from '../../kernel/json.js'
import { Choice, Form, Id, OpenObject, Strict } from '../../kernel/shapes.js'
import { whyUnconfigured } from '../../kernel/wording.js'
import { CALLING } from '../core/calling.js'
import type { RenderedRequest } from '../core/stored.js'
import { isOneValue, whyWrongBody, whyWrongCharset } from './http-body.js'
import { formOf, renderRequestJob } from './http-request.js'
import { OrTemplate, Timeout } from './settings.js'
import type { ConfigOf, StepType } from './step-type.js'

const config = () =>
  Strict({
    service: Id,
    method: Type.Optional(Choice(['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE'])),
    path: Type.Optional(
      Form(
        '^/[^#]*$',
        'a path that starts with "/" and has no "#"',
        'A template. What it fills in is percent-encoded.',
      ),
    ),
    query: Type.Optional(OrTemplate(OpenObject(''), 'an object')),
    headers: Type.Optional(OrTemplate(OpenObject(''), 'an object')),
    contentType: Type.Optional(
      Form(
        '^[\\w.+-]+/[\\w.+-]+ *(;[ -z]*)?$',
        'a media type, such as "text/csv", and not a template',
        "How `body` is sent. By default the service's `content-type` header, else JSON.",
      ),
    ),
    body: Type.Optional(Type.Unknown({ description: 'A value template, sent as `contentType` says.' })),
    idempotencyKey: Type.Optional(Type.String({ description: "A template, in place of the call's own key." })),
    acceptStatus: Type.Optional(
      Type.Array(Type.Integer({ minimum: 200, maximum: 599 }), { description: 'Besides 2xx.' }),
    ),
    timeout: Timeout,
  })

type Config = ConfigOf<typeof config>

/** Why the body could never be sent. Its templates must be valid. */
export function* inspectBody({ method = 'GET', contentType, body }: Config): Generator<Problem> {
  if (body !== undefined && ['GET', 'HEAD'].includes(method))
    yield { path: '/body', message: `A ${method} request has no body. Set \`method\`.` }
  if (contentType === undefined) return
  const wrongCharset = whyWrongCharset(contentType)
  if (wrongCharset) yield { path: '/contentType', message: wrongCharset }
  const wrongBody = body !== undefined && !isOneValue(body) && whyWrongBody(contentType, body)
  if (wrongBody) yield { path: '/body', message: wrongBody }
}

export const http: StepType<'http', typeof config, Omit<Config, 'timeout'>> = {
  type: 'http',
  config,
  traits: { isRetried: true, hasEffects: true, isTransparent: false, isFree: false, facts: ['response'] },
  mentions: null,
  link({ timeout: timeoutMs, ...settings }, { linker, reads, configPath }) {
    const { services, problems } = linker.linkage
    const earlierProblems = problems.length
    reads.note(settings, configPath)
    if (problems.length === earlierProblems) linker.report('fault', ...under(configPath, [...inspectBody(settings)]))
    const message = whyUnconfigured('service', settings.service, services)
    if (message) linker.report('missing', { path: `${configPath}/service`, message })
    return { ...settings, timeoutMs }
  },
  async prepare(node, { run, stash, variables, services }) {
    const { path, query, headers, contentType, body, idempotencyKey } = node
    const service = formOf(own(services, node.service))
    const templates = { path, query, headers, body, idempotencyKey }
    return { value: stash.put(await run(renderRequestJob, { templates, variables, contentType, service })) }
  },
  async send({ service, method = 'GET', acceptStatus = [] }, { request, idempotencyKey, callService, bounds, stash }) {
    const whole = { idempotencyKey, ...(request as RenderedRequest), service, method, acceptStatus }
    const { body, ...response } = await callService(whole, bounds)
    return { result: stash.put(body), response: stash.put(response) }
  },
  rules: CALLING,
}
