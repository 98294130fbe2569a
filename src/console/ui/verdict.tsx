import type { VNode } from 'preact'
import type { Output } from '../../client/index.js'
import { Status, Text } from './basics.js'
import { Attachments, WithFiles } from './files.js'
import { percent, spending } from './format.js'

export function Verdict({
  of: { gateId, passed, overallScore, passThreshold, requirements, hints, usage },
}: {
  of: Output<'evaluateGate'>
}): VNode {
  const lacksRequired =
    overallScore >= (passThreshold ?? 0) && requirements.some((each) => each.required && !each.passed)
  return (
    <div class="verdict">
      <p class="row">
        <Status of={passed ? 'passed' : 'failed'} /> <strong>{gateId}</strong>{' '}
        <span class="muted">
          scored {percent(overallScore)}
          {passThreshold !== undefined && `, and needs ${percent(passThreshold)}`}
          {lacksRequired && ', but a required check failed'}
          {usage && usage.inputTokens > 0 && ` · ${spending(usage)}`}
        </span>
      </p>
      <ul class="scores">
        {requirements.map(({ requirementId, score, message, ...requirement }) => (
          <li key={requirementId}>
            <Status of={requirement.passed ? 'passed' : 'failed'} />
            <div>
              <code>{requirementId}</code> {requirement.required && <span class="muted">required</span>}
              <p class="muted">
                <WithFiles text={message} />
              </p>
            </div>
            <span class="score">
              <meter value={score} aria-label={`Score of ${requirementId}`} /> {percent(score)}
            </span>
          </li>
        ))}
      </ul>
      <Hints hints={hints} />
    </div>
  )
}

export function Hints({ hints = [] }: { hints?: string[] }): VNode | null {
  if (hints.length === 0) return null
  return (
    <div class="hints">
      <strong>What to change</strong>
      <ul>
        {hints.map((hint) => (
          <li>
            <WithFiles text={hint} />
          </li>
        ))}
      </ul>
    </div>
  )
}

export function Messages({ of }: { of: Output<'chat'>['messages'] }): VNode {
  return (
    <ol class="messages">
      {of.map(({ role, content, attachments, toolCalls }) => (
        <li>
          <span class="label">{role}</span>
          {content && <Text value={content} />}
          <Attachments of={attachments} />
          {toolCalls && <Text value={toolCalls.map((call) => ({ [call.name]: call.arguments }))} />}
        </li>
      ))}
    </ol>
  )
}
