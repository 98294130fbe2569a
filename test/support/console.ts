import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import type { Page } from 'playwright-core'
import type { Test } from 'tap'
import { openTab, type Tab } from './browser.js'

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8')

const LOOKS = [
  { name: 'wide', width: 1360, colorScheme: 'light' },
  { name: 'narrow', width: 390, colorScheme: 'dark' },
] as const

interface Violation {
  id: string
  impact: string
  nodes: { html: string }[]
}

/** What axe finds serious, and whether the page overflows: wide and light, then narrow and dark. SCREENSHOTS_TO keeps pictures. */
export async function flawsOf(page: Page, name: string): Promise<string[]> {
  const flaws: string[] = []
  await page.getByText('Loading…').first().waitFor({ state: 'detached' })
  await page.evaluate(AXE)
  for (const look of LOOKS) {
    await page.setViewportSize({ width: look.width, height: 860 })
    await page.emulateMedia({ colorScheme: look.colorScheme })
    const { violations } = await page.evaluate<{ violations: Violation[] }>('axe.run()')
    const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical')
    flaws.push(...serious.map(({ id, nodes }) => `${name}, ${look.name}: ${id} in ${nodes[0]?.html}`))
    if (await page.evaluate<boolean>('document.documentElement.scrollWidth > innerWidth'))
      flaws.push(`${name}, ${look.name}: overflows`)
    if (process.env.SCREENSHOTS_TO)
      await page.screenshot({ path: join(process.env.SCREENSHOTS_TO, `${name}-${look.name}.png`), fullPage: true })
  }
  await page.setViewportSize({ width: LOOKS[0].width, height: 860 })
  return flaws
}

export const press = (page: Page, name: string): Promise<void> =>
  page.getByRole('button', { name, exact: true }).click()
export const follow = (page: Page, name: string | RegExp): Promise<void> =>
  page.getByRole('link', { name }).first().click()
export const shows = (page: Page, text: string | RegExp): Promise<void> =>
  page.getByText(text).filter({ visible: true }).first().waitFor()
export const hasRows = (page: Page, count: number): Promise<void> =>
  page.locator(`tbody tr:last-child:nth-child(${count})`).waitFor()

/** Presses the button, and gives the question that follows. */
export async function questionAfter(page: Page, button: string, reply: 'accept' | 'dismiss'): Promise<string> {
  const asked = page.waitForEvent('dialog').then((dialog) => dialog[reply]().then(() => dialog.message()))
  await press(page, button)
  return asked
}

interface ConsoleTab extends Tab {
  open: (path: string) => Promise<unknown>
  /** Adds the flaws of the page that is shown to `flaws`. */
  inspect: (name: string) => Promise<unknown>
  flaws: string[]
}

export async function openConsole(t: Test, siteUrl: string): Promise<ConsoleTab> {
  const { page, troubles } = await openTab(t, siteUrl)
  const flaws: string[] = []
  return {
    page,
    troubles,
    flaws,
    open: (path) => page.goto(`${siteUrl}/console/${path}`),
    inspect: async (name) => flaws.push(...(await flawsOf(page, name))),
  }
}
