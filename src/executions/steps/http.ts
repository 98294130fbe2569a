import Type from 'typebox'
import { Choice, Form, Id, OpenObject, Strict } from '../../kernel/shapes.js'
import { quote, suggest } from '../../kernel/wording.js'
import { CALLING } from '../core/calling.js'
import type { RenderedRequest } from '../core/stored.js'
import { renderRequestJob } from './http-request.js'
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
    body: Type.Optional(Type.Unknown({ description: 'A value template, sent as JSON.' })),
    idempotencyKey: Type.Optional(Type.String({ description: "A template, in place of the call's own key." })),
    acceptStatus: Type.Optional(
      Type.Array(Type.Integer({ minimum: 200, maximum: 599 }), { description: 'Besides 2xx.' }),
    ),
    timeout: Timeout,
  })

export const http: StepType<'http', typeof config, Omit<ConfigOf<typeof config>, 'timeout'>> = {
  type: 'http',
  config,
  traits: { isRetried: true, hasEffects: true, isTransparent: false, isFree: false, facts: ['response'] },
  mentions: null,
  link({ timeout: timeoutMs, ...own }, { linker, reads, configPath }) {
    const { service, method = 'GET', body } = own
    const { services } = linker.linkage
    reads.note(own, configPath)
    if (!services.includes(service)) {
      const message = `The service ${quote(service)} is not configured.${suggest(service, services)}`
      linker.report('missing', { path: `${configPath}/service`, message })
    }
    if (body !== undefined && ['GET', 'HEAD'].includes(method))
      linker.refuse(`${configPath}/body`, `A ${method} request has no body. Set \`method\`.`)
    return { ...own, timeoutMs }
  },
  prepare: async ({ path, query, body, idempotencyKey }, { run, stash, variables }) => ({
    value: stash.put(await run(renderRequestJob, { templates: { path, query, body, idempotencyKey }, variables })),
  }),
  async send({ service, method = 'GET', acceptStatus = [] }, { request, idempotencyKey, callService, bounds, stash }) {
    const whole = { idempotencyKey, ...(request as RenderedRequest), service, method, acceptStatus }
    const { body, ...response } = await callService(whole, bounds)
    return { result: stash.put(body), response: stash.put(response) }
  },
  rules: CALLING,
}
