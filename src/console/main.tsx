import { render, type VNode } from 'preact'
import { DefinitionPage, NewDefinition } from './definitions/definition-page.js'
import { KINDS } from './definitions/kinds.js'
import { DefinitionList } from './definitions/list.js'
import { ExecutionPage } from './executions/execution-page.js'
import { ExecutionList } from './executions/list.js'
import { QueuePage } from './executions/queue-page.js'
import { ConnectionBanner, IdentityBanner, Navigation, SignIn } from './frame.js'
import { OverviewPage } from './overview/overview-page.js'
import { useQuery } from './state/requests.js'
import { followLinks, route, type Route } from './state/router.js'
import { identify, identity, may } from './state/session.js'
import { Inbox } from './tasks/inbox.js'
import { TaskPage } from './tasks/task-page.js'
import { TriggersPage } from './triggers/triggers-page.js'
import { Empty, Heading, Loaded } from './ui/basics.js'
import { UsagePage } from './usage/usage-page.js'
import { lazy } from './ui/lazy.js'

const SuiteRunPage = lazy(async () => (await import('./suites/run-page.js')).SuiteRunPage)

/** The identity is also read when the tab comes into view, since a gateway's user may have changed meanwhile. */
const WHO_EVERY_MS = 300_000

function Page({ parts: [section, first, second, third], query }: Route): VNode {
  const kind = KINDS.find(({ folder }) => folder === (first ?? 'workflows'))
  if (section === undefined) return may('getOverview') ? <OverviewPage query={query} /> : <Inbox query={query} />
  if (section === 'tasks') return first ? <TaskPage taskId={first} /> : <Inbox query={query} />
  if (section === 'executions')
    return first ? <ExecutionPage executionId={first} query={query} /> : <ExecutionList query={query} />
  if (section === 'triggers') return <TriggersPage query={query} />
  if (section === 'suite-runs' && first) return <SuiteRunPage runId={first} query={query} />
  if (section === 'queue') return <QueuePage query={query} />
  if (section === 'usage') return <UsagePage query={query} />
  if (section === 'new' && kind) return <NewDefinition kind={kind} />
  if (section === 'definitions' && kind)
    return second ? (
      <DefinitionPage kind={kind} id={second} tab={third} query={query} />
    ) : (
      <DefinitionList kind={kind} query={query} />
    )
  return (
    <>
      <Heading title="No such page" />
      <Empty>
        <a href="./">Go to the start</a>
      </Empty>
    </>
  )
}

function Console(): VNode {
  const [who, here] = [identity.use(), route.use()]
  const asking = useQuery(identify, [], WHO_EVERY_MS)
  const [section = ''] = here.parts
  return (
    <>
      <ConnectionBanner />
      {who === undefined && (
        <main>
          <Loaded query={asking}>{() => null}</Loaded>
        </main>
      )}
      {who === null && <SignIn />}
      {who && <IdentityBanner />}
      {who && <Navigation section={['new', 'suite-runs'].includes(section) ? 'definitions' : section} who={who} />}
      {who && (
        <main tabIndex={-1}>
          <Page key={[who.name, ...here.parts].join('/')} {...here} />
        </main>
      )}
    </>
  )
}

followLinks()
render(<Console />, document.body)
