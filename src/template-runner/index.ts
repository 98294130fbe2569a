// The hydration library, @mcp/template-runner. It imports nothing, so that it runs in any Node or browser.

const WHOLE = /^\{\{([^{}]+)\}\}$/
const INSIDE = /\{\{([^{}]+)\}\}/g

/**
 * Fills each `{{NAME}}` of `template`, which may be any JSON, from `placeholders`.
 *
 * A string that is one placeholder becomes that value, with its type. Inside a longer string a value is written as
 * text: null as nothing, a list or an object as JSON. A value is never searched for placeholders of its own.
 *
 * @throws When a placeholder has no value.
 */
export function hydrateTemplate(template: unknown, placeholders: Readonly<Record<string, unknown>>): unknown {
  function valueOf(written: string): unknown {
    const name = written.trim()
    const value = Object.hasOwn(placeholders, name) ? placeholders[name] : undefined
    if (value === undefined) throw new Error(`No value was given for the placeholder {{${name}}}.`)
    return value
  }

  function textOf(value: unknown): string {
    if (value === null) return ''
    return typeof value === 'string' ? value : JSON.stringify(value)
  }

  function fill(part: unknown): unknown {
    if (Array.isArray(part)) return part.map(fill)
    if (typeof part === 'object' && part !== null) {
      return Object.fromEntries(Object.entries(part).map(([key, each]) => [key, fill(each)]))
    }
    if (typeof part !== 'string') return part
    const whole = WHOLE.exec(part)?.[1]
    return whole === undefined ? part.replace(INSIDE, (_match, name: string) => textOf(valueOf(name))) : valueOf(whole)
  }

  return fill(template)
}
