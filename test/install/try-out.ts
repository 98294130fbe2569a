// What must work wherever Stepgate has been installed.
import type { Test } from 'tap'
import { valueAt } from '#src/kernel/json.js'
import { type Api, dataOf } from '../support/api.js'
import { EIGHT_CALLS } from '../support/eight-calls.js'

export async function tryOut(t: Test, api: Api): Promise<void> {
  let executionId = ''
  for (const { method, path, params, body, gives } of EIGHT_CALLS) {
    const url = path.replace(/\{(\w+)\}/g, (_whole, name: string) => params?.[name] || executionId)
    const data = dataOf(await api.send(method, url, body))
    executionId ||= (data.executionId as string | undefined) ?? ''
    t.strictSame(valueAt(data, gives[0].split('.')), gives[1], `${method} ${path}`)
  }

  const page = await (await fetch(`${api.url}/console`)).text()
  const files = [
    ...(page.match(/assets\/[^"]+/g) ?? []).map((name) => `console/${name}`),
    'docs',
    'docs/static/swagger-ui-bundle.js',
  ]
  t.match(files[0], /^console/)
  for (const name of files) t.equal((await fetch(`${api.url}/${name}`)).status, 200, name)

  const drafting = await api.execute('product-blurb')
  const repairing = await api.answer(drafting.tasks[0], { result: 'The best ever kettle!' })
  const blurb = 'A steel kettle that boils fast, with a two-year warranty.'
  t.equal((await api.answer(repairing.tasks[0], { result: blurb })).finalResult, blurb, 'the example')
  t.equal((await api.evaluate('no-leaked-secrets', 'word '.repeat(100_000))).passed, true, 'a job in a worker thread')
}
