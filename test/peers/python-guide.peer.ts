// docs/guides/python-app.md, with OpenAI's own package for Python.
import t from 'tap'
import { followGuide } from '../guides/follow.js'
import { PYTHON } from '../support/programs.js'
import { PROVIDER_KEY, startWorld } from '../support/world.js'

t.test('the guide to a gate in front of a Python app', async (t) => {
  const world = await startWorld(t)
  const model = world.actor('It will be there in 2 days.', 'Delivery takes 5 days.', 'We guarantee it.')
  await followGuide(t, 'python-app', {
    replace: {
      'defaultModel: openai/': `providers: ${JSON.stringify(world.settings.providers)}\ndefaultModel: local/`,
      'gpt-5-mini': model.name,
      // At a terminal, Python does not hold its output back until after its errors.
      'python app.py': `'${PYTHON}' -u app.py`,
    },
  })

  t.match(
    model.asked,
    [/my lamp/, /not in any source: "2"/, /Say that you/, /every use of "guarantee"/, /every use of "guarantee"/],
    'the first answer was repaired once, and the second twice',
  )
  t.equal(model.visits.length, 5, 'the SDK did not repeat the call that failed')
  t.strictSame(
    new Set(model.visits.map(({ headers }) => headers.authorization)),
    new Set([`Bearer ${PROVIDER_KEY}`]),
    "the provider never saw the app's key",
  )
})
