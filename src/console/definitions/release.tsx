// Which revision of a definition is live, its figures and its canary's, and the buttons that change that.
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import type { Input, Output, SuccessEnvelope } from '../../client/index.js'
import { useAction } from '../state/actions.js'
import { useQuery } from '../state/requests.js'
import { actsAs, may } from '../state/session.js'
import { Card, Failure, Loaded, Table, Warnings, When } from '../ui/basics.js'
import { Field, FieldError, Form, textIn } from '../ui/fields.js'
import { cost, count, percent } from '../ui/format.js'
import { call, idParameter, type Kind, pathOf, type Revision } from './kinds.js'

const FOLLOW_EVERY_MS = 5000

type ReleaseState = Output<'getPromptRelease'>
type Request = Omit<Input<'releasePrompt'>, 'promptId'>
type Reply = Promise<SuccessEnvelope<ReleaseState>>

function LiveRevision({ of: { revision, releasedAt, canary, suiteId } }: { of: ReleaseState }): VNode {
  return (
    <p>
      <strong>Revision {revision} is live</strong>
      {releasedAt ? (
        <>
          , released <When time={releasedAt} />.
        </>
      ) : (
        ', as the newest. Until one is released, each new revision is live at once.'
      )}
      {canary && ` The canary, revision ${canary.revision}, gets ${percent(canary.share)} of the executions.`}
      {suiteId && (
        <>
          {' '}
          A release must pass the suite <a href={`definitions/suites/${suiteId}`}>{suiteId}</a>.
        </>
      )}
    </p>
  )
}

function Figures({ kind, of: { id, figures, canary } }: { kind: Kind; of: ReleaseState }): VNode | null {
  if (!canary && !figures[0]?.executions) return null
  return (
    <Table columns={['Since the release', 'Executions', 'Succeeded', 'At the first try', 'Mean cost']}>
      {figures.map(({ revision, executions, successRate, firstTryRate, meanCost }) => (
        <tr key={revision}>
          <td>
            <a href={`${pathOf(kind, id)}?revision=${revision}`}>Revision {revision}</a>
            {revision === canary?.revision && <span class="muted"> canary</span>}
          </td>
          <td>{count(executions)}</td>
          {[percent(successRate), percent(firstTryRate), cost(meanCost)].map((text) => (
            <td>{executions > 0 ? text : '–'}</td>
          ))}
        </tr>
      ))}
    </Table>
  )
}

function shareIn(data: FormData): number {
  const typed = Number(textIn(data, '/canary/share').replace('%', ''))
  if (typed > 0 && typed <= 100) return typed / 100
  throw new FieldError('/canary/share', 'Must be a number above 0, and 100 at most.')
}

/** Its buttons act on the revision that the page shows. */
export function Release({ kind, shown: { id, revision: shown } }: { kind: Kind; shown: Revision }): VNode {
  const load = async (): Promise<ReleaseState> =>
    (await call<Reply>(`get${kind.name}Release`, idParameter(kind, id))).data
  const release = useQuery(load, [kind.folder, id, shown], FOLLOW_EVERY_MS)
  const [action, trying] = [useAction(), useAction()]
  const [warnings, setWarnings] = useState<string[]>()

  async function send(name: string, request?: Request): Promise<void> {
    const { meta } = await call<Reply>(name, { ...idParameter(kind, id), ...request }).finally(release.refresh)
    setWarnings(meta.warnings)
    for (const each of [action, trying]) each.forget()
  }
  const put = (request: Request): Promise<void> => send(`release${kind.name}`, request)
  const button = (label: string, question: string, work: () => Promise<void>): VNode => (
    <button disabled={action.isBusy} onClick={() => confirm(question) && action.run(work)}>
      {label}
    </button>
  )

  function controls({ revision: live, releasedAt, canary, previous, suiteId }: ReleaseState): VNode {
    const older = shown < live ? shown : (previous ?? live - 1)
    const untested = suiteId ? `, without passing the suite ${suiteId}` : ''
    return (
      <>
        <div class="actions">
          {(shown > live || (shown === live && !releasedAt)) &&
            button('Release', `Make revision ${shown} of ${id} live?`, () => put({ revision: shown }))}
          {canary
            ? button('Roll back', `End the canary, and run only revision ${Math.min(shown, live)}?`, () =>
                put({ revision: Math.min(shown, live) }),
              )
            : older > 0 &&
              button('Roll back', `Go back to revision ${older} of ${id}?`, () => put({ revision: older }))}
          {releasedAt &&
            (!suiteId || actsAs('admin')) &&
            button('Follow the newest', `End the release? Each new revision will be live at once${untested}.`, () =>
              send(`delete${kind.name}Release`),
            )}
        </div>
        {shown !== live && kind.folder !== 'suites' && (
          <details>
            <summary>Try revision {shown} as a canary</summary>
            <Form
              action={trying}
              submit={(data) => put({ revision: live, canary: { revision: shown, share: shareIn(data) } })}
            >
              <Field
                path="/canary/share"
                label="Share of the executions, in percent"
                initial="10"
                error={trying.error}
              />
              <div class="actions">
                <button>Set the canary</button>
              </div>
            </Form>
          </details>
        )}
      </>
    )
  }
  return (
    <Card title="What is live">
      <Loaded query={release}>
        {(state) => (
          <>
            <LiveRevision of={state} />
            <Figures kind={kind} of={state} />
            <Failure error={action.error} />
            <Warnings of={warnings} />
            {may(`release${kind.name}`) && controls(state)}
          </>
        )}
      </Loaded>
    </Card>
  )
}
