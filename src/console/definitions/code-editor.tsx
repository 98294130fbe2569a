import { defaultKeymap, history, historyKeymap } from '@codemirror/commands'
import { yaml } from '@codemirror/lang-yaml'
import { HighlightStyle, syntaxHighlighting } from '@codemirror/language'
import { lintGutter, setDiagnostics } from '@codemirror/lint'
import { EditorState, Transaction } from '@codemirror/state'
import { EditorView, keymap, lineNumbers } from '@codemirror/view'
import { tags } from '@lezer/highlight'
import type { VNode } from 'preact'
import { useEffect, useLayoutEffect, useMemo, useRef } from 'preact/hooks'
import { Attachments } from '../ui/files.js'
import { fileLabels, longFilesIn } from './file-labels.js'

export interface Finding {
  line: number
  message: string
  severity: 'error' | 'warning'
}

const LOOK = [
  EditorView.theme({
    '&': { maxHeight: '70vh', fontSize: '13px' },
    '&.cm-focused': { outline: 'none' },
    '.cm-scroller': { fontFamily: 'var(--mono)', lineHeight: '1.6' },
    '.cm-content': { caretColor: 'var(--text) !important' },
    '.cm-gutters, .cm-tooltip': {
      background: 'var(--sunken) !important',
      color: 'var(--muted) !important',
      borderColor: 'var(--line) !important',
    },
  }),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: tags.propertyName, color: 'var(--accent)' },
      { tag: tags.string, color: 'var(--good)' },
      { tag: tags.comment, color: 'var(--muted)' },
    ]),
  ),
]

/** Without `onChange` it only shows the text. Tab is left to move the focus. */
export function CodeEditor({
  text,
  findings = [],
  onChange,
}: {
  text: string
  findings?: Finding[]
  onChange?: (text: string) => void
}): VNode {
  const host = useRef<HTMLDivElement>(null)
  const view = useRef<EditorView>(undefined)
  const listener = useRef(onChange)
  listener.current = onChange
  useLayoutEffect(() => {
    // In a shadow root CodeMirror adopts its styles, where in the page it would need the policy to allow inline ones.
    const root = host.current?.shadowRoot ?? host.current?.attachShadow({ mode: 'open' })
    const extensions = [
      LOOK,
      yaml(),
      fileLabels,
      lineNumbers(),
      history(),
      EditorView.lineWrapping,
      keymap.of([...defaultKeymap, ...historyKeymap]),
      EditorView.contentAttributes.of({ 'aria-label': 'The definition, as YAML' }),
      onChange
        ? [
            lintGutter(),
            EditorView.updateListener.of(({ docChanged, state, transactions }) => {
              const isTyped = docChanged && !transactions.some((each) => each.annotation(Transaction.remote))
              if (isTyped) listener.current?.(state.doc.toString())
            }),
          ]
        : EditorState.readOnly.of(true),
    ]
    view.current = new EditorView({ doc: text, extensions, root, parent: root })
    return () => view.current?.destroy()
  }, [])
  // A new `text` is applied before the next key press, which would otherwise be overwritten.
  useLayoutEffect(() => {
    const doc = view.current?.state.doc
    if (!doc || doc.toString() === text) return
    view.current?.dispatch({
      changes: { from: 0, to: doc.length, insert: text },
      annotations: Transaction.remote.of(true),
    })
  }, [text])
  useEffect(() => {
    const state = view.current?.state
    if (!state) return
    const diagnostics = findings.map(({ line, message, severity }) => {
      const { from, to, text: marked } = state.doc.line(Math.min(line, state.doc.lines))
      return { from: from + marked.length - marked.trimStart().length, to, message, severity }
    })
    view.current?.dispatch(setDiagnostics(state, diagnostics))
  }, [findings])
  const urls = useMemo(() => [...new Set(longFilesIn(text).map(({ url }) => url))], [text])
  return (
    <>
      <div class="editor" ref={host} />
      <Attachments of={urls} />
    </>
  )
}
