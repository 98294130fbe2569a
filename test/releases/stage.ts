// What a recorded database's executions talk to. Those databases name these actors by their order: add at the end only.
import type { Test } from 'tap'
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
    'writer' | 'structured' | 'slowWriter' | 'slowJudge' | 'busy' | 'toolUser' | 'shop' | 'slowShop' | 'hook',
    Actor
  >
  notes: () => string[]
  hookUrl: string
}

export const adminAt = (url: string): Api => new Api(url, { authorization: `Bearer ${ADMIN_KEY}` })

/** While `isHolding`, the slow ones never answer, and the busy one and the webhook's receiver refuse. */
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
  }
  const { settings: tools, notes } = testTools(isHolding ? HELD_NOTE : undefined)
  const hookUrl = world.url + actors.hook.path
  const settings = {
    ...world.settings,
    server: { publicUrl: 'https://stepgate.example' },
    definitions: [],
    limits: { renderMs: 60_000 },
    mcpServers: { tools },
    auth: { keys: [{ name: 'ops', key: ADMIN_KEY, role: 'admin' }] },
    webhooks: [{ url: hookUrl, secret: 'whsec_c2VjcmV0', events: ['execution.cancelled'] }],
  }
  return { settings, clock: new ManualClock(), actors, notes, hookUrl }
}
