// Forks, cancels or erases all that the list's filters match, once the user has agreed to their number.
import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import type { Input, Output } from '../../client/index.js'
import { useAction } from '../state/actions.js'
import { actsAs, client, may } from '../state/session.js'
import { Failure, Notice } from '../ui/basics.js'
import { count } from '../ui/format.js'
import { type Filter, isEmpty } from './filters.js'

type BulkAction = Input<'bulkExecutions'>['action']
type Progress = Output<'bulkExecutions'> & { action: BulkAction }

const WORDS: Record<BulkAction, { verb: string; done: string; skips: string; caution: string }> = {
  fork: {
    verb: 'Fork',
    done: 'forked',
    skips: 'What has not ended, or was forked before, is skipped.',
    caution: 'Each runs again from where it stopped.',
  },
  cancel: {
    verb: 'Cancel',
    done: 'cancelled',
    skips: 'What has ended, or is about to, is skipped.',
    caution: 'Their undos and `finally` steps run.',
  },
  erase: { verb: 'Erase', done: 'erased', skips: 'What has not ended is skipped.', caution: 'This cannot be undone.' },
}

function Outcome({ of: { action, matched, done, remaining, failures = [] } }: { of: Progress }): VNode {
  const skipped = Math.max(matched - done - remaining, 0)
  return (
    <Notice tone={done > 0 && remaining === 0 && failures.length === 0 ? 'good' : 'warn'}>
      <p>
        {count(done)} of {count(matched)} {WORDS[action].done}
        {remaining > 0 && `, ${count(remaining)} to go`}
        {skipped > 0 ? `, ${count(skipped)} skipped. ${WORDS[action].skips}` : '.'}
      </p>
      {failures.map(({ executionId, message }) => (
        <p key={executionId}>
          <a href={`executions/${executionId}`}>{executionId.slice(-6)}</a>: {message}
        </p>
      ))}
    </Notice>
  )
}

interface Props {
  filter: Filter
  hasMatches: boolean
  onChanged: () => void
}

export function BulkActions({ filter, hasMatches, onChanged }: Props): VNode | null {
  const running = useAction()
  const [progress, setProgress] = useState<Progress>()
  if (isEmpty(filter) || !may('bulkExecutions')) return null

  async function actOnAll(action: BulkAction): Promise<void> {
    setProgress(undefined)
    const { data: counted, timestamp } = await client.bulkExecutions({ action, filter, dryRun: true })
    const { matched, remaining: due } = counted
    if (due === 0) return setProgress({ ...counted, action })
    const { verb, skips, caution } = WORDS[action]
    const question = `${verb} ${count(due)} ${due === 1 ? 'execution' : 'executions'}? ${caution}`
    if (!confirm(due < matched ? `${question} ${skips}` : question)) return
    // What has started since the count was not agreed to, and that includes the forks of an earlier call.
    const until = filter.until && Date.parse(filter.until) < Date.parse(timestamp) ? filter.until : timestamp
    for (let [last, done] = [counted, 0]; last.remaining > 0;) {
      last = (await client.bulkExecutions({ action, filter: { ...filter, until } })).data
      done += last.done
      setProgress({ ...last, action, matched, done })
      onChanged()
    }
  }
  const offered: BulkAction[] = actsAs('editor') ? ['fork', 'cancel', 'erase'] : ['fork', 'cancel']
  return (
    <>
      {hasMatches && (
        <div class="row" role="group" aria-label="All that match" aria-busy={running.isBusy}>
          <span class="muted">All that match</span>
          {offered.map((action) => (
            <button
              key={action}
              class={action === 'fork' ? undefined : 'danger'}
              disabled={running.isBusy}
              onClick={() => running.run(() => actOnAll(action))}
            >
              {WORDS[action].verb} all
            </button>
          ))}
        </div>
      )}
      {progress && <Outcome of={progress} />}
      <Failure error={running.error} />
    </>
  )
}
