// A turn with a round of tools, as each wire format gets it back.
import t from 'tap'
import { mapValues } from '#src/kernel/json.js'
import { FORMATS } from '../support/formats.js'
import { startService } from '../support/service.js'
import { endOf, stepOf } from '../support/steps.js'
import { testTools } from '../support/tools.js'
import { startWorld } from '../support/world.js'

const world = await startWorld(t)
const actors = mapValues(FORMATS, (format) => {
  const turn = [{ wire: format.calls('pid', 'Let me look.', 'the-signature') }, { wire: format.says('Done.') }]
  return world.actor(...turn, ...turn, { wire: format.says('Bye.') })
})
const providers = mapValues(FORMATS, ({ provider }, name) => ({
  ...provider,
  apiKey: 'key-of-the-test',
  baseUrl: world.url + actors[name]?.path,
}))
const api = await startService(t, { providers, mcpServers: { kit: testTools().settings } })

for (const [name, actor] of Object.entries(actors)) {
  t.test(`${name} gets each call with its result, under an id of its own and with no signature`, async (t) => {
    const config = { model: `${name}/m`, prompt: 'Look.', conversation: 'k' }
    const id = await api.addWorkflow([
      stepOf('prompt', 'with', { ...config, tools: ['kit/pid'] }, { when: 'tools' }),
      stepOf('prompt', 'without', config, { when: 'tools == false' }),
    ])
    async function sent(tools: boolean): Promise<string> {
      t.equal(endOf(await api.execute(id, { inputs: { tools } })), 'completed')
      return JSON.stringify(actor.visits.at(-1)?.body)
    }
    await sent(true)
    await sent(true)
    const third = await sent(true)
    t.notMatch(third, /the-signature|call_own|Let me look/)
    t.strictSame(third.match(/call0000\d/g), ['call00001', 'call00001', 'call00002', 'call00002'])
    t.notMatch(await sent(false), /call0000|pid/, 'a step with no tools gets none of them')
  })
}
