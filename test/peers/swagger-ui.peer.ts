// Swagger UI in Chromium, under a gateway's path prefix.
import t from 'tap'
import { Api } from '../support/api.js'
import { openTab } from '../support/browser.js'
import { startBehindNginx } from '../support/nginx.js'

const KEY = 'key-of-the-reader-of-the-docs'
const url = await startBehindNginx(t, { auth: { keys: [{ name: 'ann', key: KEY, role: 'admin' }] } })

t.test('the page loads without credentials, from each of its addresses', async (t) => {
  const { page, troubles } = await openTab(t, url)
  for (const path of ['/', '/docs', '/docs/']) {
    await page.goto(url + path)
    t.match(await page.locator('.info .title').innerText(), /^Stepgate/, path)
  }
  t.strictSame(troubles, [])
})

t.test('a call from the page is refused, and succeeds after Authorize', async (t) => {
  const { page } = await openTab(t, url)
  await page.goto(`${url}/docs`)
  const operation = page.locator('#operations-Workflows-create_workflow')
  await operation.locator('.opblock-summary-control').click()
  const execute = () => operation.getByRole('button', { name: 'Execute' }).click()
  const shownReply = operation.locator('.live-responses-table .response')

  await execute()
  t.match(await shownReply.innerText(), /^401[^]*"UNAUTHORIZED"/)
  await operation.getByRole('button', { name: 'Clear' }).click()
  await shownReply.waitFor({ state: 'detached' })

  await page.getByRole('button', { name: 'Authorize', exact: true }).click()
  const dialog = page.locator('.modal-ux')
  await dialog.getByRole('textbox').fill(KEY)
  await dialog.locator('button.authorize').click()
  await dialog.locator('button.btn-done').click()

  await execute()
  t.match(await shownReply.innerText(), /^201[^]*"workflowId"/)
  t.equal(await operation.locator('.request-url pre').innerText(), `${url}/workflows`)
  const [newest] = await new Api(url, { authorization: `Bearer ${KEY}` }).list('/audit')
  t.hasStrict(newest, { actor: 'ann', operation: 'create_workflow', outcome: 'allowed' })
})

t.test("the top bar is ours, and a gate's example passes that gate", async (t) => {
  const open = await startBehindNginx(t, {})
  const { page } = await openTab(t, open)
  await page.goto(`${open}/docs`)
  const logo = page.locator('.topbar img')
  t.match(atob((await logo.getAttribute('src'))?.split(',')[1] ?? ''), '>Stepgate<')
  t.equal(await page.locator('.topbar').getByRole('textbox').count(), 0)
  const operation = page.locator('#operations-Gates-evaluate_gate')
  // Of a list of 150 rows or more, Swagger UI draws only those near the screen.
  await page.locator('#operations-Workflows-create_workflow').waitFor()
  for (let turns = 0; turns < 50 && (await operation.count()) === 0; turns++) {
    await page.mouse.wheel(0, 300)
    await page.evaluate('new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))')
  }
  await operation.locator('.opblock-summary-control').click()
  await operation.getByRole('button', { name: 'Execute' }).click()
  t.match(
    await operation.locator('.live-responses-table .response').innerText(),
    /"passed": true,\s+"overallScore": 1,/,
  )
})
