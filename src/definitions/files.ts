import type { Limits } from '../kernel/limits.js'
import { type FileDocument, readDocument } from './documents.js'
import { type KindOfFile, verbatimPaths } from './kind.js'

/** Reads a definition's file as its kind has it. */
export function documentOf(kind: KindOfFile, path: string, limits: Limits): FileDocument {
  const document = readDocument(path, verbatimPaths(kind), limits)
  return kind.withCompanion?.(document, path, limits) ?? document
}
