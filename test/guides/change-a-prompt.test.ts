// docs/guides/change-a-prompt.md, with a model that sends a cancellation to sales only when it is told to.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { startWorld, type Visit } from '../support/world.js'
import { followGuide } from './follow.js'

const systemOf = ({ messages }: Visit): string => messages[0]?.content ?? ''

function route(visit: Visit): string {
  if (visit.asked.includes('crashes')) return 'bug'
  return visit.asked.includes('Cancel') && systemOf(visit).includes('cancel') ? 'sales' : 'billing'
}

t.test('the guide to changing a prompt', async (t) => {
  const world = await startWorld(t)
  const model = world.actor(route)
  const folder = await followGuide(t, 'change-a-prompt', {
    // The page leaves out the lines of progress, whose number depends on the time that a run takes.
    replace: { 'openai/gpt-5-mini': model.model, '\nstepgate test ': '\n2>> progress.log stepgate test ' },
    files: { 'stand-in.json': JSON.stringify({ providers: world.settings.providers }) },
    environment: { STEPGATE_CONFIG: 'stand-in.json' },
  })

  const traffic = model.visits.filter(({ asked }) => asked === 'It crashes.').map(systemOf)
  t.strictSame(
    ['Whoever wants to cancel', '(also to cancel)'].map(
      (words) => traffic.filter((each) => each.includes(words)).length,
    ),
    [17, 3],
    'the traffic got the two released prompts, and never the one that regressed',
  )
  t.equal(model.visits.length - traffic.length, 3 + 6 + 6, 'each case was asked once for each variant')
  t.match(readFileSync(join(folder, 'report.xml'), 'utf8'), 'name="cancel" classname="tickets (latest)"><failure')
})
