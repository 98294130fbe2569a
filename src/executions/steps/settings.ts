// The settings that several types of step have, and the errors for a template that gives a wrong value.
import Type, { type Static, type TSchema } from 'typebox'
import { describeProblem, type Problem } from '../../kernel/errors.js'
import { Fault } from '../../kernel/faults.js'
import { Choice, Duration, Either, Form } from '../../kernel/shapes.js'
import { describeValue } from '../../kernel/wording.js'

export const StepId = Form(
  '^[A-Za-z0-9][A-Za-z0-9_-]{0,127}$',
  '1 to 128 of A-Z, a-z, 0-9, "_" and "-", starting with a letter or digit',
)

/** A value that is written out, or a template that gives one. */
export function OrTemplate<Schema extends TSchema>(
  schema: Schema,
  description: string,
): Type.TUnsafe<Static<Schema> | string> {
  return Either(schema, Form('\\{\\{', `${description}, or a template that gives one`), { description })
}

export const Timeout = Type.Optional(Duration('For one attempt; 120000 by default.', 1))
export const ExpiresIn = Type.Optional(Duration('How long to wait, by the wall clock; for ever by default.', 1))
export const FailOrContinue = Type.Optional(Choice(['fail', 'continue'], { description: '`fail` by default.' }))
export const LoopStep = Type.Unsafe<object>(Type.Ref('InnerStep'))

export function mustBe(what: string, setting: string, value: unknown): Fault {
  return new Fault('template_error', `\`${setting}\` must be ${what}, not ${describeValue(value)}.`, {
    operands: [value],
  })
}

export function refuseMisfit(subject: string, problems: Problem[]): void {
  if (problems.length > 0)
    throw new Fault('validation_error', `${subject} ${problems.slice(0, 20).map(describeProblem).join(' ')}`)
}
