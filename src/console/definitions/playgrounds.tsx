// Trying a gate or an envelope: a stored revision, or the draft in the editor.
import type { VNode } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import type { Gate, Input, Output } from '../../client/index.js'
import type { JsonObject } from '../../kernel/json.js'
import { clip, plural } from '../../kernel/wording.js'
import { nameFiles } from '../../text/files-in-text.js'
import { type Action, useAction } from '../state/actions.js'
import { dropDrafts, readDraft, useDraft, writeDraft } from '../state/drafts.js'
import { client, identity, may } from '../state/session.js'
import { Card, Empty, Failure, Notice, Text } from '../ui/basics.js'
import { Field, Form, objectIn, textIn } from '../ui/fields.js'
import { count } from '../ui/format.js'
import { Messages, Verdict } from '../ui/verdict.js'
import { isRefusal, type Kind } from './kinds.js'

/** A draft has no `revision`. */
interface Opened {
  definition: JsonObject
  revision?: number
}

export interface Subject {
  kind: Kind
  id?: string
  /** As in "revision 3". */
  title: string
  /** A draft has no revision. */
  revision?: number
  /** Its YAML or JSON, as it is on the screen. */
  source: string
  /** Gives the definition as it is at the moment when a button is pressed. */
  open: () => Opened | Promise<Opened>
}

interface Trial<Result> {
  action: Action
  result?: Result
  /** Says what gave the result, once that is no longer what is on the screen. */
  staleness: VNode | false
  run: (work: (opened: Opened) => Promise<Result>) => Promise<void>
}

function useTrial<Result>(subject: Subject): Trial<Result> {
  const action = useAction()
  const [last, setLast] = useState<{ result: Result; source: string; revision?: number }>()
  useEffect(action.forget, [subject.source])
  const isStale = last?.revision ? last.revision < (subject.revision ?? 0) : last && last.source !== subject.source
  return {
    action,
    result: last?.result,
    staleness: Boolean(isStale) && (
      <Notice tone="warn">
        This is from {last?.revision ? `revision ${last.revision}` : 'before your last change'}. Try it again.
      </Notice>
    ),
    async run(work) {
      setLast(undefined)
      const opened = await subject.open()
      setLast({ result: await work(opened), source: subject.source, revision: opened.revision })
    },
  }
}

const MOST_SAMPLES = 10

interface Sample {
  content: string
  metadata: string
}

const samplesDraft = (kind: Kind, id = ''): string => `samples ${kind.folder}/${id}`
const fieldsDraft = (kind: Kind, id = ''): string => `try ${kind.folder}/${id}`

/** A new definition's samples go with it when it gets its id. */
export function moveSamples(kind: Kind, id: string): void {
  writeDraft(samplesDraft(kind, id), readDraft(samplesDraft(kind)))
  writeDraft(samplesDraft(kind), undefined)
  dropDrafts(`${fieldsDraft(kind)} `)
}

/** What has been tried, the latest first. The fields show that one until something else is typed. */
function useSamples({ kind, id }: Subject): { samples: Sample[]; keep: (sample: Sample) => void; list: VNode | false } {
  const [samples = [], setSamples] = useDraft<Sample[]>(samplesDraft(kind, id))
  function keep(sample: Sample): void {
    const others = samples.filter(({ content, metadata }) => content !== sample.content || metadata !== sample.metadata)
    setSamples([sample, ...others].slice(0, MOST_SAMPLES))
    dropDrafts(`${fieldsDraft(kind, id)} `)
  }
  const list = samples.length > 1 && (
    <div class="row samples" role="group" aria-label="Earlier samples">
      <span class="muted">Earlier samples</span>
      {samples.slice(1).map((sample) => (
        <button type="button" onClick={() => keep(sample)}>
          {clip(nameFiles(sample.content).trim(), 30) || '(empty)'}
        </button>
      ))}
    </div>
  )
  return { samples, keep, list }
}

export function GatePlayground({ subject }: { subject: Subject }): VNode {
  const { action, result, staleness, run } = useTrial<Output<'evaluateGate'>>(subject)
  const { samples, keep, list } = useSamples(subject)
  async function judge(data: FormData): Promise<void> {
    const context = { content: textIn(data, '/context/content'), metadata: objectIn(data, '/context/metadata') }
    keep({ content: context.content, metadata: textIn(data, '/context/metadata') })
    await run(async ({ definition, revision }) => {
      // A trial stays out of the gate's metrics, where the role allows that.
      const reply = may('tryGate')
        ? client.tryGate({ definition: definition as Gate, context })
        : client.evaluateGate({ gateId: `${subject.id}@${revision}`, context })
      return (await reply).data
    })
  }
  const [{ error }, [latest]] = [action, samples]
  return (
    <>
      <Card title="Content" aside={<span class="muted">For {subject.title}</span>}>
        <Form action={action} submit={judge} draft={fieldsDraft(subject.kind, subject.id)} isKept>
          <Field path="/context/content" label="Text to judge" rows={8} initial={latest?.content} error={error} />
          <Field
            path="/context/metadata"
            label="Metadata, as JSON (optional)"
            rows={2}
            isCode
            initial={latest?.metadata}
            error={error}
          />
          <div class="actions">
            <button class="primary">Judge it</button>
          </div>
          {list}
        </Form>
      </Card>
      <Card title="Verdict">
        {staleness}
        <div aria-live="polite">
          {result ? <Verdict of={result} /> : <Empty>Paste some text, and see how each requirement scores it.</Empty>}
        </div>
      </Card>
    </>
  )
}

const RUNTIMES = ['desktop', 'cli', 'server'] as const

interface Rendering {
  runtime: string
  adaptation?: Output<'renderEnvelope'>
  error?: Error
}

function RuntimeCard({ runtime, adaptation, error }: Rendering): VNode {
  if (!adaptation)
    return (
      <Card title={runtime}>
        <Failure error={error} />
      </Card>
    )
  const { tokenCount, contextWindow, cuts, finalContent, messages } = adaptation
  return (
    <Card
      title={runtime}
      aside={
        <span class="muted">
          {count(tokenCount)} tokens, in a window of {count(contextWindow)}
        </span>
      }
    >
      {cuts.length === 0 && <p class="muted">Nothing was cut.</p>}
      {cuts.map(({ section, characters, start }) => (
        <Notice tone="warn">{`The last ${plural(characters, 'character')} of “${section}” did not fit: “${start}”`}</Notice>
      ))}
      <h3>A person sees</h3>
      <Text value={finalContent} />
      <h3>The model gets</h3>
      <Messages of={messages} />
    </Card>
  )
}

export function EnvelopePlayground({ subject }: { subject: Subject }): VNode {
  const { action, result, staleness, run } = useTrial<Rendering[]>(subject)
  const { samples, keep, list } = useSamples(subject)
  const names = Array.from(subject.source.matchAll(/\{\{-?\s*([\p{L}_][\p{L}\p{N}_-]*)/gu), ([, name = '']) => [
    name,
    `(${name})`,
  ])
  const placeholders = JSON.stringify(Object.fromEntries(names), null, 2)
  async function render(data: FormData): Promise<void> {
    const [variables, content] = [objectIn(data, '/variables'), textIn(data, '/variables')]
    if (content !== placeholders) keep({ content, metadata: '' })
    const allowed = RUNTIMES.filter((runtime) => (identity.get()?.runtime ?? runtime) === runtime)
    await run(({ definition, revision }) =>
      Promise.all(
        allowed.map(async (runtime): Promise<Rendering> => {
          try {
            const { data: adaptation } = await (revision
              ? client.renderEnvelope({ envelopeId: `${subject.id}@${revision}`, runtime, variables })
              : client.tryEnvelope({ envelope: definition as Input<'tryEnvelope'>['envelope'], runtime, variables }))
            return { runtime, adaptation }
          } catch (error) {
            if (!isRefusal(error, 'VALIDATION_FAILED') && !isRefusal(error, 'PROCESSING_FAILED')) throw error
            return { runtime, error: error as Error }
          }
        }),
      ),
    )
  }
  return (
    <>
      <Card>
        <Form action={action} submit={render} draft={fieldsDraft(subject.kind, subject.id)} isKept>
          <Field
            path="/variables"
            label="Variables, as JSON"
            hint={`For ${subject.title}`}
            rows={4}
            isCode
            initial={samples[0]?.content ?? placeholders}
            error={action.error}
          />
          <div class="actions">
            <button class="primary">Render</button>
          </div>
          {list}
        </Form>
        {staleness}
      </Card>
      <div class="columns three">
        {result?.map((rendering) => (
          <RuntimeCard key={rendering.runtime} {...rendering} />
        ))}
      </div>
    </>
  )
}
