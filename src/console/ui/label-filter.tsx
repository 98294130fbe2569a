// The part of a filter form that takes labels. In an address a label is `name:value`, and on the screen `name: value`.
import type { VNode } from 'preact'
import { FieldError, textIn } from './fields.js'

/** Reads the field `/label`, in which labels are typed as they are shown, such as `team: sales, tier: gold`. */
export function labelsIn(data: FormData): string[] {
  const text = textIn(data, '/label').trim()
  const labels = text ? text.split(/,\s*(?=[A-Za-z][\w.-]*\s*:)/) : []
  if (labels.some((label) => label.indexOf(':') < 1)) throw new FieldError('/label', 'Write it as name: value.')
  return labels.map((label) => label.trim().replace(/\s*:\s*/, ':'))
}

/** Each label links to the list without it. `hrefFor` gives that address from the labels that are left. */
export function AppliedLabels({ of, hrefFor }: { of: string[]; hrefFor: (labels: string[]) => string }): VNode | null {
  if (of.length === 0) return null
  return (
    <p class="row">
      <span class="muted">With {of.length > 1 ? 'all these labels' : 'the label'}</span>
      {of.map((label) => (
        <a
          key={label}
          class="tag applied"
          aria-label={`Remove ${label.replace(':', ': ')}`}
          href={hrefFor(of.filter((each) => each !== label))}
        >
          {label.replace(':', ': ')} ✕
        </a>
      ))}
    </p>
  )
}
