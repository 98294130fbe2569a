import Type from 'typebox'
import type { Problem } from '../../kernel/errors.js'
import { isBlank } from '../../text/words.js'

export function Phrases(description: string): Type.TArray<Type.TString> {
  return Type.Array(Type.String(), { minItems: 1, description })
}

export function blanksIn(phrases: string[], path: string): Problem[] {
  return phrases.flatMap((phrase, index) =>
    isBlank(phrase) ? { path: `${path}/${index}`, message: 'Must not be blank.' } : [],
  )
}
