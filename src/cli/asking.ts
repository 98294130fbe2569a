// What every question at the terminal needs.
import { type CommonOptions, isCancel } from '@clack/prompts'
import type { Connection } from './connection.js'
import { Interrupted } from './outcome.js'

export interface Terminal extends CommonOptions {
  connection: Connection
}

export async function reply<Value>(asked: Promise<Value>): Promise<Exclude<Value, symbol>> {
  const value = await asked
  if (isCancel(value)) throw new Interrupted()
  return value as Exclude<Value, symbol>
}
