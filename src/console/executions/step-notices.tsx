// What a step's status does not say.
import type { VNode } from 'preact'
import { Notice } from '../ui/basics.js'
import { duration, moment } from '../ui/format.js'
import { Attribution } from './attempts.js'
import { UndoNotice } from './closing.js'
import { type StepEntry, whyHeld } from './steps-view.js'
import { useTicking } from './ticking.js'

function Retry({ retry, hasBegun }: { retry: NonNullable<StepEntry['retry']>; hasBegun: boolean }): VNode {
  const { attempt, reason, error, time } = retry
  const leftMs = hasBegun ? 0 : Date.parse(time) - Date.now()
  useTicking(leftMs > 0)
  const when = hasBegun ? `is under way, since ${moment(time)}` : leftMs > 0 ? `is due at ${moment(time)}` : 'is next'
  return (
    <Notice tone="warn">
      <strong>
        Attempt {attempt} {when}
        {/* The countdown changes each second, which a screen reader should not announce. */}
        {leftMs > 0 && <span aria-hidden="true">, in {duration(Math.ceil(leftMs / 1000) * 1000)}</span>}.
      </strong>{' '}
      {reason === 'repair' ? 'The last answer was turned down. ' : `The last one failed (${error.kind}). `}
      {error.message}
    </Notice>
  )
}

export function StepNotices({
  step,
  type,
  sourceHref,
}: {
  step: StepEntry
  type?: string
  sourceHref?: string
}): VNode {
  const { error, retry, waitingFor, outcome, corrected, edited, copied, cachedFrom, undo } = step
  return (
    <>
      {error && <Notice tone="bad">{error.message}</Notice>}
      {undo && <UndoNotice undo={undo} />}
      {retry && <Retry retry={retry} hasBegun={step.attempts >= retry.attempt} />}
      {waitingFor && !(retry && waitingFor === 'retry') && (
        <Notice tone="warn">It {whyHeld(step)}, and goes on by itself.</Notice>
      )}
      {outcome === 'expired' && <Notice tone="warn">Nobody answered in time, and the workflow went on.</Notice>}
      {outcome === 'rejected' && (
        <Notice tone="warn">
          {type === 'approval' ? 'It was rejected, and the workflow went on.' : 'A gate step turned this result down.'}
        </Notice>
      )}
      {corrected && (
        <Notice tone="warn">
          <Attribution verb="Corrected" {...corrected} />
        </Notice>
      )}
      {edited && <Notice tone="warn">Edited by {edited.by} in a fork. Its own gates did not judge it.</Notice>}
      {cachedFrom && (
        <p class="muted">
          No model was asked. Its answer is cached from <a href={`executions/${cachedFrom}`}>an earlier execution</a>.
        </p>
      )}
      {copied && (
        <p class="muted">
          It did not run again. Its result is kept from{' '}
          {sourceHref ? <a href={sourceHref}>the earlier execution</a> : 'the earlier execution'}.
        </p>
      )}
    </>
  )
}
