// Reads single fields out of stored JSON. Parsing each whole summary and log row would take most of a scan's time.
//
// A quotation mark inside a JSON string is escaped, so no user's text can pass for one of the names looked for here.
import type { Usage } from '../../kernel/shapes.js'
import type { Ref } from '../core/stored.js'

const LABELS = /"labels":(\{(?:"[^"\\]*(?:\\.[^"\\]*)*"[:,]?)*\})/
/** The labels come later, so this meets no label of that name. */
const START_TIME = /"startTime":"([^"]+)"/
const USAGE = /"usage":(\{[^}]*\})/
export const NOTHING_USED = '"usage":{"inputTokens":0,"outputTokens":0,"cost":0}'
const INPUTS = /"inputs":(\{.*?\}),"bytes":\d+,"setup":/s
/** The root's path, and its last event. */
export const COMPLETED = '"","execution.completed",{"result":'

/** Enough for the reference to the inputs, and for that to a result of a few parts. */
export const EXCERPT_LENGTHS = { opening: 240, ending: 480 }

export function labelsIn(summary: string): Record<string, string> {
  return JSON.parse(LABELS.exec(summary)?.[1] ?? '{}') as Record<string, string>
}

/** In UTC, as `2026-05-01`. */
export const startDayIn = (summary: string): string => START_TIME.exec(summary)?.[1]?.slice(0, 10) ?? ''

export function usageIn(summary: string): Usage {
  return JSON.parse(USAGE.exec(summary)?.[1] ?? '{}') as Usage
}

/** Reads the inputs' reference from the start of a log. Gives nothing if the excerpt cuts it off. */
export function inputsIn(opening: string): Ref | undefined {
  const json = INPUTS.exec(opening)?.[1]
  return json === undefined ? undefined : (JSON.parse(json) as Ref)
}

/** Reads the result's reference from the end of a completed log. Gives nothing if the excerpt cuts it off. */
export function resultIn(ending: string): Ref | undefined {
  const start = ending.indexOf(COMPLETED)
  if (start === -1) return undefined
  try {
    return (JSON.parse(`[${ending.slice(start)}`) as [string, string, { result: Ref }])[2].result
  } catch {
    // The words were part of a value.
    return undefined
  }
}
