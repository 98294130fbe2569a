import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { useAction } from '../state/actions.js'
import { client, may } from '../state/session.js'
import { Failure, Notice, Warnings } from '../ui/basics.js'
import type { SuiteRun } from './runs.js'

/** The button is shown only for a run that can be released: it has passed, and its last variant had no `model`. */
export function ReleaseRun({ run: { runId, passed, variants } }: { run: SuiteRun }): VNode | null {
  const action = useAction()
  const [outcome, setOutcome] = useState<{ names: string[]; warnings?: string[] }>()
  const last = variants.at(-1)
  if (!passed || !last || last.model !== undefined || !may('releaseSuiteRun')) return null
  async function release(): Promise<void> {
    const { data, meta } = await client.releaseSuiteRun({ runId })
    setOutcome({ names: data.released.map(({ id, revision }) => `${id}@${revision}`), warnings: meta.warnings })
  }
  const question = `Make every revision that "${last.name}" used live?`
  return (
    <>
      {outcome ? (
        <Notice tone="good">Released: {outcome.names.join(', ')}.</Notice>
      ) : (
        <div class="actions">
          <button onClick={() => confirm(question) && action.run(release)}>Release</button>
        </div>
      )}
      <Warnings of={outcome?.warnings} />
      <Failure error={action.error} />
    </>
  )
}
