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
export const HOOK_SECRET = 'secret-of-the-recorded-hook'

const RATE_LIMITED = { status: 429, headers: { 'retry-after': '60' } }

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
    | 'bank'
    | 'parrot'
    | 'judge'
    | 'booking'
    | 'timingOut'
    | 'slowCheck'
    | 'down'
    | 'recovering',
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

/** A model that says back what users said and attached, so that its answer shows what it was sent. */
function parrot(isHolding: boolean): Cue {
  return ({ messages }) => {
    const said = messages.filter(({ role }) => role === 'user').map(({ content }) => JSON.stringify(content))
    if (isHolding && said.at(-1)?.includes(HELD_NOTE)) return silence()
    const heard = said.map((each) => /data:[^"]+/.exec(each)?.[0] ?? each)
    return { text: `<think>Say it back.</think>${messages.length} messages: ${heard.join(', ')}`, tokens: [7, 3, 2] }
  }
}

export const adminAt = (url: string): Api => new Api(url, { authorization: `Bearer ${ADMIN_KEY}` })

/** While `isHolding`, the slow ones never answer, others refuse, and the bank is troubled. */
export async function setStage(t: Test, isHolding: boolean): Promise<Stage> {
  const world = await startWorld(t)
  const slow = (cue: Cue): Cue => (isHolding ? silence : cue)
  const useTool = ({ messages, body }: Visit) => {
    const tools = body.tools as { function: { name: string } }[]
    const toolCalls = ['first', HELD_NOTE].map((text): [string, unknown] => [tools[0]?.function.name ?? '', { text }])
    return messages.at(-1)?.role === 'tool' ? ANSWER : { text: '', toolCalls }
  }
  const actors: Stage['actors'] = {
    writer: world.actor(ANSWER),
    structured: world.actor('{"verdict": "accept"}'),
    slowWriter: world.actor(slow(ANSWER)),
    slowJudge: world.actor(slow('{"score": 0.9, "reason": "It is sound."}')),
    busy: world.actor(isHolding ? RATE_LIMITED : ANSWER),
    toolUser: world.actor(useTool),
    shop: world.actor({ json: { stock: 3 } }),
    slowShop: world.actor(slow({ json: { orderId: 7 } })),
    hook: world.actor({ status: isHolding ? 503 : 200 }),
    slowPriced: world.actor(slow(ANSWER)),
    bank: world.actor(isHolding ? troubledBank() : ({ body }) => ({ json: body })),
    parrot: world.actor(parrot(isHolding)),
    judge: world.actor('{"score": 0.9, "reason": "It is sound."}'),
    booking: world.actor({ json: { id: 'room-7' } }),
    timingOut: world.actor({ status: 504 }),
    slowCheck: world.actor(slow({ json: { passed: true, score: 0.8 } })),
    down: world.actor(isHolding ? { status: 503 } : ANSWER),
    // It refuses its first call after it has answered its second, and such a 429 uses no retry.
    recovering: world.actor(() => actors.recovering.visited(3).then(() => RATE_LIMITED), ANSWER),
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
    hooks: { desk: { scheme: 'hmac', header: 'x-signature', secret: HOOK_SECRET } },
    webhooks: [{ url: hookUrl, secret: 'whsec_c2VjcmV0', events: ['execution.cancelled'] }],
  }
  return { settings, clock: new ManualClock(), actors, notes, hookUrl }
}
