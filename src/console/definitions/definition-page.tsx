import type { VNode } from 'preact'
import type { OperationName } from '../../client/index.js'
import { useQuery } from '../state/requests.js'
import { may } from '../state/session.js'
import { Empty, Heading, Loaded, Tabs } from '../ui/basics.js'
import { lazy } from '../ui/lazy.js'
import { type Kind, read, type Revision } from './kinds.js'
import { EnvelopePlayground, GatePlayground } from './playgrounds.js'
import { RunForm } from './run-form.js'

const Source = lazy(async () => (await import('./source.js')).Source)
const Editor = lazy(async () => (await import('./editor.js')).Editor)

interface Trial {
  path: string
  title: string
  needs: OperationName
  View: (props: { kind: Kind; shown: Revision }) => VNode
}

const TRIALS: Partial<Record<Kind['name'], Trial>> = {
  Workflow: { path: 'run', title: 'Run', needs: 'executeWorkflow', View: RunForm },
  Prompt: { path: 'run', title: 'Run', needs: 'executePrompt', View: RunForm },
  Gate: { path: 'try', title: 'Playground', needs: 'evaluateGate', View: GatePlayground },
  Envelope: { path: 'try', title: 'Runtimes', needs: 'renderEnvelope', View: EnvelopePlayground },
}

const Above = ({ kind }: { kind: Kind }): VNode => <a href={`definitions/${kind.folder}`}>{kind.title}</a>

export function NewDefinition({ kind }: { kind: Kind }): VNode {
  return (
    <>
      <Heading title={`New ${kind.name.toLowerCase()}`} above={<Above kind={kind} />} />
      {may('applyDefinitions') ? <Editor kind={kind} /> : <Empty>That takes the role editor.</Empty>}
    </>
  )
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
  const stored = useQuery(() => read(kind, id, revision), [kind.folder, id, revision])
  const trial = TRIALS[kind.name]
  const tabs = [
    { path: '', title: 'Definition' },
    ...(may(`replace${kind.name}`) ? [{ path: 'edit', title: 'Edit' }] : []),
    ...(trial && may(trial.needs) ? [trial] : []),
  ]
  function view(shown: Revision): VNode {
    if (!tabs.some(({ path }) => path === tab)) return <Empty>That is not open to your role.</Empty>
    if (tab === 'edit') return <Editor kind={kind} from={shown} />
    return tab && trial ? (
      <trial.View kind={kind} shown={shown} />
    ) : (
      <Source kind={kind} shown={shown} against={against} />
    )
  }
  return (
    <>
      <Heading title={id} above={<Above kind={kind} />}>
        {kind.name === 'Workflow' && (
          <a class="button" href={`executions?workflow=${id}`}>
            Its executions
          </a>
        )}
      </Heading>
      <Tabs
        label="This definition"
        tabs={tabs.map(({ path, title }) => [
          title,
          `definitions/${kind.folder}/${id}${path && `/${path}`}`,
          path === tab,
        ])}
      />
      <Loaded query={stored}>{view}</Loaded>
    </>
  )
}
