import type { ComponentChildren, VNode } from 'preact'
import { useEffect, useRef, useState } from 'preact/hooks'

interface Props {
  label: string
  title: string
  /** Drawn only while the dialog is open. */
  children: (close: () => void) => ComponentChildren
}

export function DialogButton({ label, title, children }: Props): VNode {
  const [isOpen, setIsOpen] = useState(false)
  const dialog = useRef<HTMLDialogElement>(null)
  useEffect(() => dialog.current?.showModal(), [isOpen])
  return (
    <>
      <button onClick={() => setIsOpen(true)}>{label}</button>
      {isOpen && (
        <dialog ref={dialog} class="card" aria-label={title} onClose={() => setIsOpen(false)}>
          <h2>{title}</h2>
          {children(() => dialog.current?.close())}
        </dialog>
      )}
    </>
  )
}
