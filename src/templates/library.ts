// The hydration library is on no registry, and its name there is not ours, so the service serves it.
import { readFile } from 'node:fs/promises'
import { createTarGzip } from 'nanotar'

export const LIBRARY = { packageName: '@mcp/template-runner', version: '2.1.0' }
export const LIBRARY_PATH = `/downloads/template-runner-${LIBRARY.version}.tgz`

export const HYDRATION_INSTRUCTIONS = {
  library: `${LIBRARY.packageName}@${LIBRARY.version}`,
  method: 'hydrateTemplate',
  example: 'const filled = hydrateTemplate(templateResponse.template, templateResponse.placeholders)',
}

const MANIFEST = {
  name: LIBRARY.packageName,
  version: LIBRARY.version,
  description: 'Fills the placeholders of a Stepgate template response.',
  type: 'module',
  sideEffects: false,
  main: './index.js',
  types: './index.d.ts',
  exports: { '.': { types: './index.d.ts', default: './index.js' } },
}

/** The same bytes each time, since a lock file records their hash. */
export async function packLibrary(): Promise<Uint8Array> {
  const built = ['index.js', 'index.d.ts'].map(async (name) => ({
    name: `package/${name}`,
    data: await readFile(new URL(`../template-runner/${name}`, import.meta.url), 'utf8'),
  }))
  const files = [
    { name: 'package/package.json', data: JSON.stringify(MANIFEST, null, 2) },
    ...(await Promise.all(built)),
  ]
  return createTarGzip(files, { attrs: { mtime: Date.UTC(2025, 0, 1), mode: '644' } })
}
