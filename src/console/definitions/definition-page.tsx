import type { VNode } from 'preact'
import type { OperationName } from '../../client/index.js'
import { type Action, useAction } from '../state/actions.js'
import { readDraft, writeDraft } from '../state/drafts.js'
import { useQuery } from '../state/requests.js'
import { navigate } from '../state/router.js'
import { may } from '../state/session.js'
import { SuiteRuns } from '../suites/runs.js'
import { Empty, Failure, Heading, Loaded, Tabs } from '../ui/basics.js'
import { lazy } from '../ui/lazy.js'
import { pageIn } from '../ui/pager.js'
import { Conversations } from './conversations.js'
import { EmptyCache } from './empty-cache.js'
import { editingDraft, isRefusal, type Kind, pathOf, read, remove, type Revision } from './kinds.js'
import { EnvelopePlayground, GatePlayground, type Subject } from './playgrounds.js'
import { Release } from './release.js'
import { RunForm, type TrialProps } from './run-form.js'

const FOLLOW_EVERY_MS = 5000

const Source = lazy(async () => (await import('./source.js')).Source)
const Editor = lazy(async () => (await import('./editor.js')).Editor)

interface TrialTab {
  path: string
  title: string
  needs: OperationName
  View: (props: TrialProps) => VNode
}

function subjectOf({ kind, shown: { id, revision, definition }, reread }: TrialProps): Subject {
  return { kind, id, revision, title: `revision ${revision}`, source: JSON.stringify(definition), open: reread }
}

const StoredGate = (props: TrialProps): VNode => (
  <div class="columns">
    <GatePlayground subject={subjectOf(props)} />
  </div>
)
const StoredEnvelope = (props: TrialProps): VNode => <EnvelopePlayground subject={subjectOf(props)} />

const TRIAL_TABS: Partial<Record<Kind['name'], TrialTab>> = {
  Workflow: { path: 'run', title: 'Run', needs: 'executeWorkflow', View: RunForm },
  Prompt: { path: 'run', title: 'Run', needs: 'executePrompt', View: RunForm },
  Gate: { path: 'try', title: 'Playground', needs: 'evaluateGate', View: StoredGate },
  Envelope: { path: 'try', title: 'Runtimes', needs: 'renderEnvelope', View: StoredEnvelope },
}

const KindLink = ({ kind }: { kind: Kind }): VNode => <a href={`definitions/${kind.folder}`}>{kind.title}</a>

export function NewDefinition({ kind }: { kind: Kind }): VNode {
  return (
    <>
      <Heading title={`New ${kind.name.toLowerCase()}`} above={<KindLink kind={kind} />} />
      {may('applyDefinitions') ? <Editor kind={kind} /> : <Empty>That takes the role editor.</Empty>}
    </>
  )
}

function useDeletion(kind: Kind, id: string): { action: Action; start: (ifUnused: boolean) => void } {
  const action = useAction()
  async function erase(ifUnused: boolean): Promise<void> {
    await remove(kind, id, ifUnused)
    navigate(`definitions/${kind.folder}`, { replace: true })
    writeDraft(editingDraft(kind, id), undefined)
  }
  return { action, start: (ifUnused) => action.run(() => erase(ifUnused)) }
}

export function DefinitionPage({
  kind,
  id,
  tab = '',
  query,
}: {
  kind: Kind
  id: string
  tab?: string
  query: URLSearchParams
}): VNode {
  const [revision, against] = ['revision', 'against'].map((name) => Number(query.get(name)) || undefined)
  const follows = revision === undefined && ['run', 'try'].includes(tab)
  async function load(): Promise<Revision> {
    const inputs = (tab === 'run' && TRIAL_TABS[kind.name]?.path === tab) || undefined
    const found = await read(kind, id, { revision, inputs })
    const { released = found.revision } = found
    // A trial is of what the bare id means.
    return follows && released !== found.revision ? read(kind, id, { revision: released, inputs }) : found
  }
  const stored = useQuery(load, [kind.folder, id, revision], follows ? FOLLOW_EVERY_MS : undefined)
  const deletion = useDeletion(kind, id)
  const trial = TRIAL_TABS[kind.name]
  const tabs = [
    { path: '', title: 'Definition' },
    ...(may(`replace${kind.name}`) ? [{ path: 'edit', title: 'Edit' }] : []),
    ...(trial && may(trial.needs) ? [trial] : []),
    ...(kind.name === 'Workflow' ? [{ path: 'conversations', title: 'Conversations' }] : []),
  ]
  function reread(): Promise<Revision> {
    stored.refresh()
    return load()
  }
  function view(shown: Revision): VNode {
    if (!tabs.some(({ path }) => path === tab)) return <Empty>That is not open to your role.</Empty>
    if (tab === 'edit') return <Editor kind={kind} id={id} from={shown} reload={stored.refresh} />
    return tab && trial ? (
      <trial.View kind={kind} shown={shown} isPinned={revision !== undefined} reread={reread} />
    ) : (
      <>
        <Release kind={kind} shown={shown} />
        <Source kind={kind} shown={shown} against={against} page={pageIn(query)} />
      </>
    )
  }
  const isOnlyDraft =
    tab === 'edit' && isRefusal(stored.error, 'NOT_FOUND') && readDraft(editingDraft(kind, id)) !== undefined
  return (
    <>
      <Heading title={id} above={<KindLink kind={kind} />}>
        {kind.name === 'Workflow' && (
          <a class="button" href={`executions?workflow=${id}`}>
            Its executions
          </a>
        )}
        {kind.name === 'Workflow' && <EmptyCache workflowId={id} definition={stored.value?.definition} />}
        {stored.value && may(`delete${kind.name}`) && (
          <button onClick={() => confirm(`Delete ${id}?`) && deletion.start(true)}>Delete</button>
        )}
      </Heading>
      <Failure error={deletion.action.error} />
      {isRefusal(deletion.action.error, 'CONFLICT') && (
        <div class="actions">
          <button onClick={() => deletion.start(false)}>Delete anyway</button>
          <button onClick={deletion.action.forget}>Keep it</button>
        </div>
      )}
      <Tabs
        label="This definition"
        tabs={tabs.map(({ path, title }) => [title, `${pathOf(kind, id)}${path && `/${path}`}`, path === tab])}
      />
      {kind.name === 'Suite' && !tab && stored.value && <SuiteRuns suiteId={id} query={query} />}
      {/* A deleted workflow's conversations can still be read, and forgotten. */}
      {kind.name === 'Workflow' && tab === 'conversations' ? (
        <Conversations workflowId={id} query={query} />
      ) : isOnlyDraft ? (
        <Editor kind={kind} id={id} reload={stored.refresh} />
      ) : (
        <Loaded query={stored}>{view}</Loaded>
      )}
    </>
  )
}
