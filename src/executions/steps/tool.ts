import Type from 'typebox'
import { isObject, type JsonObject } from '../../kernel/json.js'
import { Id, OpenObject, Strict } from '../../kernel/shapes.js'
import { CALLING } from '../core/calling.js'
import { mustBe, OrTemplate, Timeout } from './settings.js'
import type { ConfigOf, StepType } from './step-type.js'

const config = () =>
  Strict({
    server: Id,
    tool: Type.String({ minLength: 1 }),
    arguments: Type.Optional(OrTemplate(OpenObject(''), 'an object')),
    timeout: Timeout,
  })

export const tool: StepType<'tool', typeof config, Omit<ConfigOf<typeof config>, 'timeout'>> = {
  type: 'tool',
  config,
  traits: { isRetried: true, hasEffects: true, isTransparent: false, isFree: false, facts: [] },
  mentions: null,
  link({ timeout: timeoutMs, ...own }, { linker, reads, configPath }) {
    reads.note(own.arguments, `${configPath}/arguments`)
    linker.needServer(own.server, `${configPath}/server`)
    return { ...own, timeoutMs }
  },
  async prepare(node, { render, store }) {
    const input = await render(node.arguments ?? {})
    if (!isObject(input)) throw mustBe('an object', 'arguments', input)
    return { value: store(input) }
  },
  send: async (node, { mcpServers, request, bounds, stash }) => ({
    result: stash.put(await mcpServers.call(node.server, node.tool, request as JsonObject, bounds)),
  }),
  rules: CALLING,
}
