import type { VNode } from 'preact'
import { useEffect, useRef } from 'preact/hooks'
import type { Output } from '../../client/index.js'
import { ExecutionTable } from '../executions/list.js'
import { sendOnce, useAction } from '../state/actions.js'
import { useQuery } from '../state/requests.js'
import { navigate, withQuery } from '../state/router.js'
import { client, may } from '../state/session.js'
import { Card, Empty, Fact, Failure, Heading, Loaded, Notice, Status, Table, Tabs, When } from '../ui/basics.js'
import { cost, count, duration, percent } from '../ui/format.js'
import { Plot } from './plot.js'

type Overview = Output<'getOverview'>
type Period = Overview['periods'][number]

const EXAMPLE = 'product-blurb'
const LATEST_EVERY_MS = 15_000
const REFRESH_MS = 30_000
const PARTS = {
  engine: 'Engine',
  database: 'Database',
  memory: 'Memory',
  ai_service: 'Models',
  services: 'HTTP services',
  mcp_servers: 'MCP servers',
} as const

function Welcome(): VNode {
  const action = useAction()
  const example = useQuery(() => client.getWorkflow({ workflowId: EXAMPLE }), [])
  const start = async (): Promise<void> =>
    navigate(`executions/${(await sendOnce(client.minimal.executeWorkflow, { workflowId: EXAMPLE })).data.executionId}`)
  return (
    <Card title="Nothing has run yet">
      {example.value && may('executeWorkflow') ? (
        <>
          <p>
            The example has a blurb written, and a gate turns it down until it is good. With no model configured, you
            write the answers.
          </p>
          <p>
            <button class="primary" onClick={() => action.run(start)}>
              Run the example
            </button>
          </p>
        </>
      ) : (
        <p>
          Start with a <a href="definitions/workflows">workflow</a>.
        </p>
      )}
      <Failure error={action.error} />
    </Card>
  )
}

function Plots({ periods, isDaily }: { periods: Period[]; isDaily: boolean }): VNode {
  const style: Intl.DateTimeFormatOptions = isDaily
    ? { day: 'numeric', month: 'short', timeZone: 'UTC' }
    : { weekday: 'short', hour: '2-digit', minute: '2-digit' }
  const barsOf = (valueOf: (period: Period) => number) =>
    periods.map((period) => ({ label: new Date(period.start).toLocaleString('en-GB', style), value: valueOf(period) }))
  const sumOf = (valueOf: (period: Period) => number): number =>
    periods.reduce((sum, period) => sum + valueOf(period), 0)
  const runsIn = ({ completed, failed, cancelled }: Period): number => completed + failed + cancelled
  const timedIn = ({ completed, failed }: Period): number => completed + failed
  return (
    <div class="columns four">
      <Plot
        title="Executions that ended"
        summary={count(sumOf(runsIn))}
        bars={barsOf(runsIn)}
        format={count}
        tone="busy"
      />
      <Plot
        title="Failures"
        summary={count(sumOf((each) => each.failed))}
        bars={barsOf((each) => each.failed)}
        format={count}
        tone="bad"
      />
      <Plot
        title="Mean duration"
        summary={duration(sumOf((each) => each.meanDuration * timedIn(each)) / (sumOf(timedIn) || 1))}
        bars={barsOf((each) => each.meanDuration)}
        format={duration}
        tone="busy"
      />
      <Plot
        title="Cost"
        summary={cost(sumOf((each) => each.cost))}
        bars={barsOf((each) => each.cost)}
        format={cost}
        tone="busy"
      />
    </div>
  )
}

function Requirements({ rows }: { rows: Overview['requirements'] }): VNode {
  if (rows.length === 0) return <Empty>None has failed in this span.</Empty>
  return (
    <Table columns={['Requirement', 'Failed', 'Share']}>
      {rows.map(({ gateId, requirementId, failed, evaluations }) => (
        <tr key={`${gateId} ${requirementId}`}>
          <td class="wide">
            <a href={`definitions/gates/${gateId}`}>{gateId}</a> › <code>{requirementId}</code>
          </td>
          <td>{count(failed)}</td>
          <td>{percent(failed / evaluations)}</td>
        </tr>
      ))}
    </Table>
  )
}

export function OverviewPage({ query }: { query: URLSearchParams }): VNode {
  const isDaily = query.get('period') === 'day'
  const latest = useQuery(() => client.listExecutions({ per_page: 5 }), [], LATEST_EVERY_MS)
  const overview = useQuery(
    async () => (await client.getOverview({ period: isDaily ? 'day' : 'hour' })).data,
    [isDaily],
    REFRESH_MS,
  )
  const status = useQuery(async () => (await client.getStatus()).data, [], REFRESH_MS)
  // The plots follow the list, so that the two agree.
  const changeKey = latest.value?.data.map((each) => each.executionId + each.status).join()
  const lastChangeKey = useRef(changeKey)
  useEffect(() => {
    if (lastChangeKey.current !== undefined) overview.refresh()
    lastChangeKey.current = changeKey
  }, [changeKey])
  return (
    <>
      <Heading title="Overview">
        <Tabs
          label="Span of time"
          tabs={[
            ['24 hours', withQuery({ period: undefined }), !isDaily],
            ['30 days', withQuery({ period: 'day' }), isDaily],
          ]}
        />
      </Heading>
      {status.value?.alerts.map(({ message, since }) => (
        <Notice tone="warn">
          <strong>
            Alert, raised <When time={since} />:
          </strong>{' '}
          {message}
        </Notice>
      ))}
      {latest.value?.pagination.total === 0 && <Welcome />}
      <Loaded query={overview}>{({ periods }) => <Plots periods={periods} isDaily={isDaily} />}</Loaded>
      <div class="columns">
        <Card title="Requirements that fail most">
          <Loaded query={overview}>{({ requirements }) => <Requirements rows={requirements} />}</Loaded>
        </Card>
        <Card title="The service" aside={status.value && <Status of={status.value.status} />}>
          <Loaded query={status}>
            {({ components, version }) => (
              <dl class="facts">
                {Object.entries(PARTS).map(([part, name]) => (
                  <Fact key={part} name={name}>
                    <Status of={components[part as keyof typeof PARTS].status} />
                  </Fact>
                ))}
                <Fact name="Default model">{components.ai_service.model}</Fact>
                <Fact name="Version">{version.server_version}</Fact>
              </dl>
            )}
          </Loaded>
        </Card>
      </div>
      <Card title="Latest executions" aside={<a href="executions">All</a>}>
        <Loaded query={latest}>{({ data }) => <ExecutionTable rows={data} />}</Loaded>
      </Card>
    </>
  )
}
