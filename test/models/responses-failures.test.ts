// How a stream of the Responses API fails.
import t from 'tap'
import { events } from '../support/formats.js'
import { startService } from '../support/service.js'
import { stepOf } from '../support/steps.js'
import { startWorld } from '../support/world.js'

const world = await startWorld(t)
const api = await startService(t, { providers: { it: { type: 'openai', api: 'responses', baseUrl: world.url } } })

const START = { type: 'response.created', response: { id: 'r', created_at: 1, model: 'm' } }
const incomplete = (reason: string): object => ({
  type: 'response.incomplete',
  response: { status: 'incomplete', incomplete_details: { reason }, usage: { input_tokens: 1, output_tokens: 1 } },
})
const failed = { status: 'failed', error: { code: 'server_error', message: 'Oh.' } }

const LAST_EVENTS: Record<string, object> = {
  rate_limit: { type: 'error', sequence_number: 1, code: 'rate_limit_exceeded', message: 'Slow down.' },
  unavailable: { type: 'response.failed', sequence_number: 1, response: failed },
  truncated: incomplete('max_output_tokens'),
  refused: incomplete('content_filter'),
  network: { type: 'response.output_item.added', output_index: 0, item: { type: 'message', id: 'msg_1' } },
}

for (const [kind, last] of Object.entries(LAST_EVENTS))
  t.test(kind, async (t) => {
    const model = `it/${world.actor({ wire: events(START, last) }).name}`
    t.equal((await api.run([stepOf('prompt', 'a', { model, prompt: 'Hi' }, { retries: 0 })])).error?.kind, kind)
  })
