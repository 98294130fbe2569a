import t from 'tap'
import { type Json, refusalOf } from '../support/api.js'
import { startService } from '../support/service.js'
import { child, endOf, loopOver, resultsOf, stepOf, value } from '../support/steps.js'

const api = await startService(t)
const fail = (id: string, message?: string, more?: Json): Json => stepOf('fail', id, { message }, more)

t.test('it ends the workflow with its message, once, and only when its condition holds', async (t) => {
  const guard = fail('guard', 'Over by {{ amount | minus: 90 }}.', { when: 'amount > 90', retries: 3 })
  const id = await api.addWorkflow([value('a', 'text'), guard, value('b', '{{ previous }}')])
  const failed = await api.execute(id, { inputs: { amount: 100 } })
  t.strictSame([endOf(failed), failed.stepResults.guard?.attempts], ['failed aborted at guard: Over by 10.', 1])
  t.strictSame((await api.execute(id, { inputs: { amount: 1 } })).finalResult, { b: 'text' })
})

t.test('a step that depends on it alone must state its join, or it could never run', async (t) => {
  const steps = (more?: Json): Json[] => [
    fail('guard', 'No.', { when: 'false' }),
    value('b', 1, { needs: ['guard'], ...more }),
  ]
  t.match(refusalOf(await api.tryWorkflow(steps())), /^400 .*Set `join: settled`/)
  t.strictSame((await api.run(steps({ join: 'settled' }))).finalResult, { b: 1 })
})

t.test('`onError` excuses it, a loop counts it, and a parent reports it', async (t) => {
  const excused = await api.run([
    value('a', 'text'),
    fail('stop', 'No.', { onError: 'continue' }),
    value('b', '{{ steps.stop.error.kind }} {{ previous }}'),
  ])
  t.equal(resultsOf(excused).b, 'aborted text')
  const loop = (maxFailures: number): Json =>
    loopOver('each', [1, 2], fail('', 'Not {{ item }}.', { when: 'item == 2' }), { maxFailures })
  t.equal(endOf(await api.run([loop(0)])), 'failed aborted at each: Item 1 failed. Not 2.')
  t.strictSame((await api.run([loop(1)])).stepResults.each?.errors, [{ index: 1, kind: 'aborted', message: 'Not 2.' }])
  const inner = await api.addWorkflow([fail('stop', 'No.')])
  t.match(endOf(await api.run([child('sub', inner)])), /^failed child_failed at sub: .* "stop" \(aborted\)\. No\.$/)
})

t.test('an empty message is replaced, a long one cut, and a broken one is an error of the template', async (t) => {
  const endWith = async (message?: string): Promise<string> =>
    endOf(await api.run([fail('stop', message)], { long: '😀'.repeat(5000), nothing: null, facts: { a: 1 } }))
  for (const empty of [undefined, '', ' \n', '{{ nothing }}'])
    t.equal(await endWith(empty), 'failed aborted at stop: The step "stop" ended the workflow.')
  t.equal(await endWith('a{{ long }}'), `failed aborted at stop: a${'😀'.repeat(999)}…`)
  t.match(await endWith('{{ facts }}'), /^failed aborted at stop: \{\s*"a": ?1\s*\}$/)
  t.match(await endWith('{{ missing }}'), /^failed template_error/)
})
