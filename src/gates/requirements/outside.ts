// The requirements `http` and `tool`. Each renders a call to the user's own code, which outside-check.ts makes.
import Type, { type Static } from 'typebox'
import { http as httpStep, inspectBody } from '../../executions/steps/http.js'
import { renderRequest } from '../../executions/steps/http-request.js'
import { mustBe } from '../../executions/steps/settings.js'
import { tool as toolStep } from '../../executions/steps/tool.js'
import type { Problem } from '../../kernel/errors.js'
import { Fault } from '../../kernel/faults.js'
import { isObject, type JsonObject, own } from '../../kernel/json.js'
import type { Limits } from '../../kernel/limits.js'
import { Strict } from '../../kernel/shapes.js'
import type { Renderer } from '../../text/liquid/render.js'
import { normalizeJson } from '../../text/plain.js'
import { inspectOverContent, readsIn, renderOverContent, testContent, VARIABLES } from '../content-templates.js'
import type { Subject } from '../subject.js'
import { type CheckRequest, fail, type Finding, type Referral, requirementType } from './requirement-type.js'

const Expression = Type.Optional(
  Type.String({ description: 'A condition that decides in place of the reply. It also sees `result` and `response`.' }),
)
const DEFAULT_BODY = { content: '{{ content }}', json: '{{ json }}', metadata: '{{ metadata }}' }

function inspectTemplates(templates: JsonObject, expression: string | undefined): Problem[] {
  return [
    ...Object.entries(templates).flatMap(([name, each]) => inspectOverContent('template', each, `/${name}`)),
    ...inspectOverContent('condition', expression, '/expression', [...VARIABLES, 'result', 'response']),
  ]
}

/** What the expression would find missing under `json`, whatever the reply. Any path into null is null. */
function lackIn(expression: string, subject: Subject, limits: Limits): string | undefined {
  try {
    const outcome = testContent(expression, subject, limits, { result: null, response: null })
    return 'flaw' in outcome && /^json\S* is missing/.test(outcome.flaw) ? outcome.flaw : undefined
  } catch (error) {
    if (error instanceof Fault && error.kind === 'template_error') return undefined
    throw error
  }
}

const uncalled = (flaw: string): Finding => fail(0, flaw, `${flaw} Give it, so that the content can be checked.`, {})

function refer<Templates>(
  { templates, expression }: { templates: Templates; expression?: string },
  subject: Subject,
  limits: Limits,
  render: (templates: Templates, renderer: Renderer) => CheckRequest['call'],
): Finding | Referral {
  const rendered = renderOverContent(readsIn('template', templates), subject, limits, (renderer) =>
    render(normalizeJson(templates) as Templates, renderer),
  )
  if ('flaw' in rendered) return uncalled(rendered.flaw)
  const call = rendered.value
  if (expression === undefined) return { request: { call } }
  const lack = lackIn(expression, subject, limits)
  if (lack) return uncalled(lack)
  const isMetadataRead = readsIn('condition', expression).some(([name]) => (name ?? 'metadata') === 'metadata')
  const context = { content: subject.text, metadata: isMetadataRead ? subject.metadata : undefined }
  return { request: { call, decidedBy: { expression, context } } }
}

const HttpCriteria = Strict({ ...httpStep.config().properties, expression: Expression })

function withDefaults({ method = 'POST', body, ...criteria }: Static<typeof HttpCriteria>) {
  return { ...criteria, method, body: body === undefined && method === 'POST' ? DEFAULT_BODY : body }
}

export const http = requirementType({
  type: 'http',
  isScored: false,
  criteria: HttpCriteria,

  inspect(criteria) {
    const { path, query, headers, body, idempotencyKey, expression } = criteria
    const problems = inspectTemplates({ path, query, headers, body, idempotencyKey }, expression)
    return problems.length > 0 ? problems : inspectBody(withDefaults(criteria))
  },

  callee: ({ service, method = 'POST', timeout }) => ({ service, method, timeoutMs: timeout }),

  check(criteria, subject, { limits, services }) {
    const {
      service,
      method,
      contentType,
      acceptStatus = [],
      expression,
      timeout: _,
      ...templates
    } = withDefaults(criteria)
    if (!subject.json && typeof templates.body === 'string' && /^\{\{\s*json\s*\}\}$/.test(templates.body))
      return uncalled('json is missing, because the content is not JSON.')
    const form = own(services, service) ?? { headers: [] }
    return refer({ templates, expression }, subject, limits, (normalized, renderer) => ({
      service,
      method,
      acceptStatus,
      ...renderRequest({ templates: normalized, contentType, service: form }, renderer),
    }))
  },
})

export const tool = requirementType({
  type: 'tool',
  isScored: false,
  criteria: Strict({ ...toolStep.config().properties, expression: Expression }),

  inspect: (criteria) => inspectTemplates({ arguments: criteria.arguments }, criteria.expression),

  callee: ({ server, tool: name, timeout }) => ({ server, tool: name, timeoutMs: timeout }),

  check({ server, tool: name, arguments: templates = {}, expression }, subject, { limits }) {
    return refer({ templates, expression }, subject, limits, (normalized, renderer) => {
      const input = renderer.value(normalized)
      if (!isObject(input)) throw mustBe('an object', 'arguments', input)
      return { server, tool: name, arguments: input }
    })
  },
})
