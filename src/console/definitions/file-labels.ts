// Draws a label such as `[image/png, 5 MB]` over each file in the editor. The document keeps the data URL.
import { RangeSetBuilder, StateField } from '@codemirror/state'
import { Decoration, type DecorationSet, EditorView, WidgetType } from '@codemirror/view'
import { describeFile, type FoundFile, splitAtFiles } from '../../text/files-in-text.js'

/** A shorter data URL stays text, so that it can be typed and edited. */
const SHORTEST_HIDDEN = 100

export const longFilesIn = (text: string): FoundFile[] =>
  splitAtFiles(text).filter(
    (piece): piece is FoundFile => typeof piece !== 'string' && piece.written.length >= SHORTEST_HIDDEN,
  )

class FileLabel extends WidgetType {
  readonly #file: FoundFile

  constructor(file: FoundFile) {
    super()
    this.#file = file
  }

  toDOM(): HTMLElement {
    return Object.assign(document.createElement('em'), { textContent: `[${describeFile(this.#file)}]` })
  }
}

function labelsFor(text: string): DecorationSet {
  const labels = new RangeSetBuilder<Decoration>()
  let end = 0
  for (const file of longFilesIn(text)) {
    const start = text.indexOf(file.written, end)
    end = start + file.written.length
    labels.add(start, end, Decoration.replace({ widget: new FileLabel(file) }))
  }
  return labels.finish()
}

export const fileLabels = StateField.define<DecorationSet>({
  create: ({ doc }) => labelsFor(doc.toString()),
  update: (labels, { docChanged, newDoc }) => (docChanged ? labelsFor(newDoc.toString()) : labels),
  provide: (field) => [
    EditorView.decorations.from(field),
    EditorView.atomicRanges.of(({ state }) => state.field(field)),
  ],
})
