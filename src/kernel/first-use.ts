import { createRequire } from 'node:module'

/** A package that few commands need, for code that cannot wait for `import()`. It is loaded at the first call. */
export function onFirstUse<Package>(name: string): () => Package {
  let loaded: Package | undefined
  return () => (loaded ??= createRequire(import.meta.url)(name) as Package)
}
