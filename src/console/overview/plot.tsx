import type { VNode } from 'preact'

interface Props {
  title: string
  /** The whole span's figure. */
  summary: string
  bars: { label: string; value: number }[]
  format: (value: number) => string
  tone: string
}

export function Plot({ title, summary, bars, format, tone }: Props): VNode {
  const most = Math.max(...bars.map(({ value }) => value))
  const description = bars.filter(({ value }) => value > 0).map(({ label, value }) => `${label}: ${format(value)}`)
  return (
    <section class={`card plot ${tone}`}>
      <h2>{title}</h2>
      <p class="figure">{summary}</p>
      <small class="muted">{most > 0 ? `Highest: ${format(most)}` : 'None in this span'}</small>
      <div class="bars" role="img" aria-label={`${title}. ${description.join('; ')}`}>
        {bars.map(({ label, value }) => (
          <span key={label} title={`${label}: ${format(value)}`}>
            {value > 0 && <i style={{ height: `${(100 * value) / most}%` }} />}
          </span>
        ))}
      </div>
      <small class="axis muted">
        <span>{bars[0]?.label}</span>
        <span>{bars.at(-1)?.label}</span>
      </small>
    </section>
  )
}
