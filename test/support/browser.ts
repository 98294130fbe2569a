import { chromium, type Page } from 'playwright-core'
import type { Test } from 'tap'
import { findProgram } from './programs.js'

export interface Tab {
  page: Page
  /** Uncaught errors, errors on the console, failed requests, and requests for anything outside the site. */
  troubles: string[]
}

/** A page in a headless Chromium of its own, which can reach only the addresses under `siteUrl`. */
export async function openTab(t: Test, siteUrl: string): Promise<Tab> {
  const browser = await chromium.launch({ executablePath: findProgram('chromium'), args: ['--disable-quic'] })
  t.teardown(() => browser.close())
  const page = await (await browser.newContext()).newPage()
  page.context().setDefaultTimeout(20_000)
  const troubles: string[] = []
  page.on('pageerror', ({ message }) => troubles.push(message))
  page.on('console', (entry) => entry.type() === 'error' && troubles.push(`${entry.location().url} ${entry.text()}`))
  await page.route(
    ({ href }) => !href.startsWith(`${siteUrl}/`),
    (route) => {
      troubles.push(`${route.request().url()} is outside the site`)
      return route.abort()
    },
  )
  return { page, troubles }
}
