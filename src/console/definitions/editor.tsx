import type { VNode } from 'preact'
import { useMemo, useState } from 'preact/hooks'
import { canonicalJson, type JsonObject } from '../../kernel/json.js'
import { useAction } from '../state/actions.js'
import { useDraft } from '../state/drafts.js'
import { navigate } from '../state/router.js'
import { may } from '../state/session.js'
import { Card, Failure, Notice } from '../ui/basics.js'
import { Difference } from '../ui/difference.js'
import { RestoredDraft } from '../ui/fields.js'
import { CodeEditor } from './code-editor.js'
import { Findings, fromYaml, toYaml, useFindings } from './findings.js'
import { create, editingDraft, idOf, isRefusal, type Kind, pathOf, read, replace, type Revision } from './kinds.js'
import { EnvelopePlayground, GatePlayground, moveSamples, type Subject } from './playgrounds.js'

interface Draft {
  text: string
  /** The revision that the text began from. A new definition has none. */
  base?: number
}

/** What someone else has done since the draft began: stored `newest`, or deleted the id. */
interface Conflict {
  newest?: Revision
}

async function readConflict(kind: Kind, id: string): Promise<Conflict> {
  try {
    return { newest: await read(kind, id) }
  } catch (error) {
    if (isRefusal(error, 'NOT_FOUND')) return {}
    throw error
  }
}

/** Rewrites the text as it would be stored, so that a comment or a quotation mark is no difference. */
function asStored(kind: Kind, text: string): string {
  try {
    return toYaml(fromYaml(kind, text))
  } catch {
    return text
  }
}

function Refusal({ newest, mine, saveOver }: Conflict & { mine: string; saveOver: () => void }): VNode {
  return (
    <>
      <Notice tone="bad">
        {newest
          ? `Not saved: someone else saved revision ${newest.revision} first. This is what your draft would change in it.`
          : 'Not saved: someone has deleted this definition.'}
      </Notice>
      {newest && <Difference before={toYaml(newest.definition)} after={mine} by="lines" />}
      <div class="actions">
        <button onClick={saveOver}>{newest ? `Save over revision ${newest.revision}` : 'Save it again'}</button>
      </div>
    </>
  )
}

interface Props {
  kind: Kind
  /** A new definition has no id. */
  id?: string
  /** The stored revision. It is absent for a new definition, and for a deleted one whose draft is left. */
  from?: Revision
  /** Brings `from` up to date. */
  reload?: () => void
}

export function Editor({ kind, id, from, reload }: Props): VNode {
  const [draft, setDraft] = useDraft<Draft>(editingDraft(kind, id))
  const stored = useMemo(() => (from ? toYaml(from.definition) : kind.starter), [from?.revision])
  const { text, base } = draft ?? { text: stored, base: from?.revision }
  const [isRestored, setIsRestored] = useState(draft !== undefined)
  const [conflict, setConflict] = useState<Conflict>()
  const findings = useFindings(kind, text)
  const action = useAction()

  function onChange(typed: string): void {
    setDraft(typed === stored && base === from?.revision ? undefined : { text: typed, base })
    action.forget()
  }
  function discard(): void {
    setDraft(undefined)
    setIsRestored(false)
    setConflict(undefined)
    action.forget()
    reload?.()
  }
  async function findConflict(definition: JsonObject, over?: number): Promise<Conflict | undefined> {
    try {
      await (id === undefined || over === undefined ? create(kind, definition) : replace(kind, id, definition, over))
      return undefined
    } catch (error) {
      if (id === undefined || !(isRefusal(error, 'CONFLICT') || isRefusal(error, 'ALREADY_EXISTS'))) throw error
      const found = await readConflict(kind, id)
      // When the reply to a save is lost, the newer revision is that save.
      return found.newest && canonicalJson(found.newest.definition) === canonicalJson(definition) ? undefined : found
    }
  }
  async function save(over?: number): Promise<void> {
    const definition = fromYaml(kind, text)
    const found = await findConflict(definition, over)
    setConflict(found)
    if (found) return
    const savedId = String(idOf(kind, definition))
    if (id === undefined) moveSamples(kind, savedId)
    navigate(pathOf(kind, savedId))
    setDraft(undefined)
  }

  const subject: Subject = {
    kind,
    id,
    title: draft || !from ? 'your unsaved draft' : `revision ${from.revision}`,
    source: text,
    open: () => ({ definition: fromYaml(kind, text) }),
  }
  const hasGate = kind.name === 'Gate' && may('tryGate')
  const hasEnvelope = kind.name === 'Envelope' && may('tryEnvelope')
  const editor = (
    <Card
      title={base === undefined ? 'YAML' : `Editing revision ${base}`}
      aside={
        <button class="primary" onClick={() => action.run(() => save(base))}>
          Save
        </button>
      }
    >
      <Failure error={action.error} />
      {conflict && (
        <Refusal
          {...conflict}
          mine={asStored(kind, text)}
          saveOver={() => action.run(() => save(conflict.newest?.revision))}
        />
      )}
      {draft && (isRestored || conflict) && <RestoredDraft discard={discard} />}
      <CodeEditor text={text} findings={findings} onChange={onChange} />
      <p class="muted">It is stored as data, so comments are not kept.</p>
    </Card>
  )
  if (!hasGate && !hasEnvelope)
    return (
      <div class="columns editing">
        {editor}
        <Findings of={findings} />
      </div>
    )
  return (
    <div class="columns beside">
      <div class="stack">
        {editor}
        <Findings of={findings} />
      </div>
      <div class="stack">
        {hasGate ? <GatePlayground subject={subject} /> : <EnvelopePlayground subject={subject} />}
      </div>
    </div>
  )
}
