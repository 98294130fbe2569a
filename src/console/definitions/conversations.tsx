// A workflow's conversations. The key is in the address's query, where any text is safe.
import type { VNode } from 'preact'
import { useAction } from '../state/actions.js'
import { useQuery } from '../state/requests.js'
import { navigate, withQuery } from '../state/router.js'
import { client, may } from '../state/session.js'
import { Card, Empty, Failure, Loaded, Table, When } from '../ui/basics.js'
import { count } from '../ui/format.js'
import { Paged, pageIn } from '../ui/pager.js'
import { Messages } from '../ui/verdict.js'

const FOLLOW_EVERY_MS = 5000

export function conversationHref(workflowId: string, key?: string): string {
  const query = key === undefined ? '' : `?${new URLSearchParams({ key }).toString()}`
  return `definitions/workflows/${workflowId}/conversations${query}`
}

function ConversationList({ workflowId, page }: { workflowId: string; page: number }): VNode {
  const list = useQuery(() => client.listConversations({ workflowId, page }), [workflowId, page], FOLLOW_EVERY_MS)
  return (
    <Card>
      <Paged
        query={list}
        empty={
          <>
            It has no conversations. A prompt step with <code>conversation</code> begins one when its execution
            completes.
          </>
        }
      >
        {(data) => (
          <Table columns={['Key', 'Turns', 'Last turn']}>
            {data.map(({ key, turns, time }) => (
              <tr key={key}>
                <td class="wide">
                  <a href={conversationHref(workflowId, key)}>
                    <bdi>{key}</bdi>
                  </a>
                </td>
                <td>{count(turns)}</td>
                <td>
                  <When time={time} />
                </td>
              </tr>
            ))}
          </Table>
        )}
      </Paged>
    </Card>
  )
}

function OneConversation({ workflowId, name, before }: { workflowId: string; name: string; before?: number }): VNode {
  const conversation = useQuery(
    () => client.getConversation({ workflowId, key: name, before, turns: true }),
    [workflowId, name, before],
    FOLLOW_EVERY_MS,
  )
  const forgetting = useAction()
  async function forget(): Promise<void> {
    await client.forgetConversation({ workflowId, key: name })
    navigate(conversationHref(workflowId), { replace: true })
  }
  const question = 'Forget this conversation? The executions that it came from stay.'
  const mayForget = may('forgetConversation') && Boolean(conversation.value?.data.messages.length)
  return (
    <Card
      title={<bdi>{name}</bdi>}
      aside={mayForget && <button onClick={() => confirm(question) && forgetting.run(forget)}>Forget</button>}
    >
      <Failure error={forgetting.error} />
      <Loaded query={conversation}>
        {({ data: { messages, turns = [], before: older } }) => {
          let end = 0
          return (
            <>
              {older && <a href={withQuery({ before: older })}>Older turns</a>}
              {turns.map(({ executionId, time, messages: length }) => (
                <section>
                  <p class="muted">
                    <When time={time} />, in <a href={`executions/${executionId}`}>{executionId}</a>
                  </p>
                  <Messages of={messages.slice(end, (end += length))} />
                </section>
              ))}
              {before && <a href={withQuery({ before: undefined })}>The latest turns</a>}
              {turns.length === 0 && <Empty>It has no turns. One is added when its execution completes.</Empty>}
            </>
          )
        }}
      </Loaded>
    </Card>
  )
}

export function Conversations({ workflowId, query }: { workflowId: string; query: URLSearchParams }): VNode {
  const name = query.get('key')
  if (!name) return <ConversationList workflowId={workflowId} page={pageIn(query)} />
  return (
    <OneConversation key={name} workflowId={workflowId} name={name} before={Number(query.get('before')) || undefined} />
  )
}
