// What a recorded database's executions talk to. Those databases name these actors by their order: add at the end only.
import type { Test } from 'tap'
import { digest } from '#src/kernel/ids.js'
import { ManualClock } from '../support/clock.js'
import { Api, type Json } from '../support/api.js'
import { testTools } from '../support/tools.js'
import { type Actor, type Cue, silence, startWorld, type Visit } from '../support/world.js'

export const ADMIN_KEY = 'key-of-the-recorded-admin'
export const ANSWER = 'The work is done.'
export const HELD_NOTE = 'held'

export interface Stage {
  settings: Json
  clock: ManualClock
  actors: Record<
    | 'writer'
    | 'structured'
    | 'slowWriter'
    | 'slowJudge'
    | 'busy'
    | 'toolUser'
    | 'shop'
    | 'slowShop'
    | 'hook'
    | 'slowPriced'
    | 'bank',
    Actor
  >
  notes: () => string[]
  hookUrl: string
}

/** What the bank was asked to do, and under which `Idempotency-Key`. */
export interface Payment {
  batch: string
  action: string
  key: string
}

export function paymentsAt({ actors }: Stage): Payment[] {
  return actors.bank.visits.map(({ body, headers }) => ({
    batch: String(body.batch),
    action: String(body.action),
    key: String(headers['idempotency-key']),
  }))
}

/** A message belongs to its receiver's URL, and the receiver has another port each time. */
export function readdressingFor({ hookUrl }: Stage): string {
  return `update deliveries set webhook = '${digest(`0 ${hookUrl}`).slice(0, 16)}'`
}

/** Payments to Bob and Dave fail with a 504 the first time, and hang after that. */
function troubledBank(): Cue {
  const refused = new Set<string>()
  return ({ body }) => {
    if (!['pay bob', 'pay dave'].includes(String(body.action))) return { json: body }
    if (refused.has(JSON.stringify(body))) return silence()
    refused.add(JSON.stringify(body))
    return { status: 504 }
  }
}

export const adminAt = (url: string): Api => new Api(url, { authorization: `Bearer ${ADMIN_KEY}` })

/** While `isHolding`, the slow ones never answer, the busy one and the webhook's receiver refuse, and the bank is troubled. */
export async function setStage(t: Test, isHolding: boolean): Promise<Stage> {
  const world = await startWorld(t)
  const slow = (cue: Cue): Cue => (isHolding ? silence : cue)
  const useTool = ({ messages, body }: Visit) => {
    const tools = body.tools as { function: { name: string } }[]
    const toolCalls = ['first', HELD_NOTE].map((text): [string, unknown] => [tools[0]?.function.name ?? '', { text }])
    return messages.at(-1)?.role === 'tool' ? ANSWER : { text: '', toolCalls }
  }
  const actors = {
    writer: world.actor(ANSWER),
    structured: world.actor('{"verdict": "accept"}'),
    slowWriter: world.actor(slow(ANSWER)),
    slowJudge: world.actor(slow('{"score": 0.9, "reason": "It is sound."}')),
    busy: world.actor(isHolding ? { status: 429, headers: { 'retry-after': '60' } } : ANSWER),
    toolUser: world.actor(useTool),
    shop: world.actor({ json: { stock: 3 } }),
    slowShop: world.actor(slow({ json: { orderId: 7 } })),
    hook: world.actor({ status: isHolding ? 503 : 200 }),
    slowPriced: world.actor(slow(ANSWER)),
    bank: world.actor(isHolding ? troubledBank() : ({ body }) => ({ json: body })),
  }
  const { settings: tools, notes } = testTools(isHolding ? HELD_NOTE : undefined)
  const hookUrl = world.url + actors.hook.path
  const settings = {
    ...world.settings,
    server: { publicUrl: 'https://stepgate.example' },
    definitions: [],
    models: { [actors.slowPriced.model]: { inputPrice: 1000, outputPrice: 10_000 } },
    limits: { renderMs: 60_000 },
    mcpServers: { tools },
    auth: { keys: [{ name: 'ops', key: ADMIN_KEY, role: 'admin' }] },
    webhooks: [{ url: hookUrl, secret: 'whsec_c2VjcmV0', events: ['execution.cancelled'] }],
  }
  return { settings, clock: new ManualClock(), actors, notes, hookUrl }
}
