// How the log refers to a value, and to a place. The rules of stored.ts hold here too.

/** A value that is stored once. Equal values have the same key. */
export interface Stored {
  key: string
  bytes: number
}

/** How state and events refer to a value: a stored one, a short one in place, or one assembled from others. */
export type Ref = null | Stored | { value: unknown } | { list: Ref[] } | { fields: [string, Ref][] }

/**
 * Where work is: '' is the root execution, `/a` its step `a`, `/a/3` item or round 3 of that step, and `/a/b` the step
 * `b` of the child that `a` started. A child execution has the path of its step. A part that starts with `~` is the
 * engine's own: `/a/~0` is a judge, `/a/~c0` an outside check, `/a/~t0` a model's tool call, `/a/~undo` the step's undo,
 * and `/~result` makes the final result. `/a/~g0-3` is the step's guarded call 3, under its guard 0. No later
 * call takes that path, since a lent workflow runs there.
 */
export type Path = string

/** A loop's item or round, a gate's judge or outside check, a model's tool call, or a step's undo. */
export type PartKind = 'item' | 'judge' | 'check' | 'toolCall' | 'guardedCall' | 'undo'
