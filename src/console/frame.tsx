import type { VNode } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import { actionsDone, useAction } from './state/actions.js'
import { isOnline, isRateLimited, serviceUrl } from './state/connection.js'
import { useQuery } from './state/requests.js'
import { client, hasKey, type Identity, identityNotice, may, signIn, signOut } from './state/session.js'
import { Card, Heading, Notice } from './ui/basics.js'
import { Field, Form, textIn } from './ui/fields.js'

const THEME = 'stepgate theme'
const COUNT_TASKS_EVERY_MS = 20_000

export function ConnectionBanner(): VNode | null {
  const [isConnected, isLimited] = [isOnline.use(), isRateLimited.use()]
  if (isConnected && !isLimited) return null
  return (
    <div class="offline" role="alert">
      {isConnected ? 'You have reached your rate limit.' : 'The connection to Stepgate is lost.'} Trying again…
    </div>
  )
}

export function IdentityBanner(): VNode | null {
  const text = identityNotice.use()
  if (!text) return null
  return (
    <div class="offline" role="alert">
      {text} <button onClick={() => identityNotice.set(undefined)}>Dismiss</button>
    </div>
  )
}

export function SignIn(): VNode {
  const action = useAction()
  const reason = identityNotice.use()
  return (
    <main class="sign-in">
      <Heading title="Sign in to Stepgate" />
      {reason && <Notice tone="warn">{reason} What you had typed is kept.</Notice>}
      <Card>
        <Form action={action} submit={(data) => signIn(textIn(data, 'key').trim(), data.has('remember'))}>
          <Field
            path="key"
            label="API key"
            type="password"
            hint="An admin makes one with POST /keys. A token works too."
          />
          <label class="row">
            <input type="checkbox" name="remember" /> Stay signed in on this device
          </label>
          <div class="actions">
            <button class="primary">Sign in</button>
          </div>
        </Form>
      </Card>
    </main>
  )
}

function ThemeChoice(): VNode {
  const [theme, setTheme] = useState(localStorage.getItem(THEME) ?? 'system')
  useEffect(() => {
    document.documentElement.dataset.theme = theme
    localStorage.setItem(THEME, theme)
  }, [theme])
  return (
    <select aria-label="Theme" value={theme} onChange={({ currentTarget }) => setTheme(currentTarget.value)}>
      <option value="system">System theme</option>
      <option value="light">Light theme</option>
      <option value="dark">Dark theme</option>
    </select>
  )
}

export function Navigation({ section, who }: { section: string; who: Identity }): VNode {
  const open = useQuery(
    async () => (await client.listTasks({ mine: may('completeTask'), per_page: 1 })).pagination.total,
    [who],
    COUNT_TASKS_EVERY_MS,
  )
  useEffect(open.refresh, [location.pathname, actionsDone.use()])
  const [isMenuOpen, setIsMenuOpen] = useState(false)
  useEffect(() => setIsMenuOpen(false), [location.pathname])
  const link = (path: string, name: string, badge?: number): VNode => (
    <a href={path || './'} aria-current={section === path ? 'page' : undefined}>
      {name} {badge ? <span class="badge">{badge}</span> : null}
    </a>
  )
  return (
    <header class="sidebar">
      <strong class="brand">
        <svg viewBox="0 0 24 24" aria-hidden="true">
          <rect width="24" height="24" rx="6" />
          <path d="M5 17h4.5v-4.5H14V8h5" />
        </svg>
        Stepgate
      </strong>
      <nav aria-label="Sections">
        {may('getOverview') && link('', 'Overview')}
        {link('tasks', 'Tasks', open.value)}
        {link('executions', 'Executions')}
        {link('triggers', 'Triggers')}
        {link('usage', 'Usage')}
        {link('definitions', 'Definitions')}
      </nav>
      <button
        class="menu"
        aria-label={`Account of ${who.name}`}
        aria-expanded={isMenuOpen}
        onClick={() => setIsMenuOpen(!isMenuOpen)}
      >
        {Array.from(who.name)[0]?.toUpperCase()}
      </button>
      <div class="account">
        <span class="overflow">
          {link('triggers', 'Triggers')}
          {link('usage', 'Usage')}
        </span>
        <a href={`${serviceUrl}docs`}>API reference</a>
        <ThemeChoice />
        <p class="muted">
          {who.name}, {who.roles.join(' and ')}
        </p>
        {hasKey() && <button onClick={signOut}>Sign out</button>}
      </div>
    </header>
  )
}
