// The corpus's gates and workflows for the settings that release 1.1.0 added, each left to its default and given.
import type { Json } from '../support/api.js'
import { check, child, loopOver, requirement, stepOf, value } from '../support/steps.js'

const SHOP = { service: 'shop' }
const NOTE = { server: 'tools', tool: 'note' }

const prompt = (id: string, config?: Json, more?: Json): Json =>
  stepOf('prompt', id, { prompt: 'Write.', ...config }, more)

export const FEATURE_GATES: Record<string, Json[]> = {
  'bare-requirements': [
    requirement('content_length', { maxLength: 100 }),
    requirement('format_validation', { allowedFormats: ['json'] }),
    requirement('section_validation', { sections: ['Summary'] }),
    requirement('custom', { expression: 'json.total > 0' }),
    requirement('pattern', { mustMatch: ['^T'] }),
    requirement('forbidden_terms', { terms: ['best ever'] }),
    requirement('sensitive_data', {}),
    requirement('count', { of: 'sentences', max: 3 }),
    requirement('language', { allowed: ['en'] }),
    requirement('grounded', {}),
    requirement('http', SHOP),
    requirement('tool', NOTE),
  ],
  'stated-requirements': [
    requirement('format_validation', { allowedFormats: ['json', 'yaml'], allowFence: true }),
    requirement('sensitive_data', { kinds: ['us_ssn', 'ip_address'], allow: ['127.0.0.1'] }),
    requirement('count', { pattern: '^- ', flags: 'm', min: 1, max: 5, name: 'points' }),
    requirement('grounded', { sources: '{{ metadata.documents }}', kinds: ['numbers', 'links'], allow: ['2030'] }),
    requirement('llm_judge', { rubric: 'True to the scan?', attachments: ['{{ metadata.scan }}'] }),
    requirement('http', {
      ...SHOP,
      method: 'GET',
      path: '/suppliers/{{ json.supplier }}',
      acceptStatus: [404],
      expression: 'response.status == 200',
      timeout: 700,
    }),
    requirement('tool', { ...NOTE, arguments: { text: '{{ content }}' }, expression: 'result.ok', timeout: 600 }),
  ],
}

const metadata = { documents: '{{ documents }}', scan: '{{ scan }}' }

export const FEATURE_WORKFLOWS: Record<string, Json & { steps: Json[] }> = {
  requirements: {
    steps: [
      prompt('draft', {}, { gates: ['bare-requirements'] }),
      check('stated', 'stated-requirements', {}, { metadata }),
    ],
  },
  requests: {
    steps: [
      prompt('options', { reasoningEffort: 'low', topP: 0.9, stop: ['END'], seed: 7 }),
      prompt('earlier', { messages: '{{ messages }}', attachments: ['{{ scan }}'] }),
      stepOf('prompt', 'newest', { promptId: 'report@latest' }),
      stepOf('http', 'form', {
        ...SHOP,
        method: 'POST',
        headers: { 'x-shop': '{{ shop }}' },
        contentType: 'application/x-www-form-urlencoded',
        body: { note: '{{ previous }}' },
      }),
    ],
  },
  memory: {
    concurrency: { key: '{{ customer }}', limit: 2 },
    steps: [
      prompt('bare', { conversation: '{{ customer }}' }),
      prompt('stated', { conversation: 'shop-{{ customer }}', maxTurns: 2 }),
      prompt('cached', {}, { cache: { ttl: 60_000 }, gates: ['judging'] }),
    ],
  },
  triggered: {
    concurrency: { limit: 1 },
    triggers: [{ id: 'morning', cron: '0 7 * * *', startPaused: true }],
    steps: [value('only', 1)],
  },
  closing: {
    steps: [
      stepOf('http', 'http', SHOP, { undo: { type: 'http', config: { ...SHOP, path: '/{{ result.id }}' } } }),
      loopOver('each', [1], stepOf('tool', '', NOTE, { undo: { type: 'tool', config: NOTE, retries: 5 } })),
      child('child', 'leaf', undefined, { undo: { type: 'workflow', config: { workflowId: 'leaf' } } }),
    ],
    finally: [value('bare', '{{ outcome }}'), stepOf('http', 'report', SHOP, { when: "outcome.status == 'failed'" })],
  },
  guards: {
    steps: [
      prompt('bare', { tools: [{ tool: 'tools/note' }, { workflowId: 'leaf' }] }),
      prompt('whole-server', { tools: [{ tool: 'tools', approval: true }] }),
      prompt('stated', {
        tools: [
          {
            tool: 'tools/note',
            arguments: { author: '{{ customer }}' },
            gates: ['repairing', 'judging'],
            metadata: { most: 200 },
            approval: {
              when: 'arguments.text != nil',
              message: '{{ arguments.text }}?',
              approvers: ['ops'],
              expiresIn: 8000,
            },
          },
        ],
      }),
    ],
  },
}
