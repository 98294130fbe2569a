// Bundles the command into dist/bundle, and points dist/main.js at it: Node takes over a second to load it as a thousand
// modules. The other files of dist/ stay, for the client, the migrations and Temporal's sandbox.
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join, relative, sep } from 'node:path'
import { build } from 'esbuild'

const OUT = 'dist/bundle'

/** The packages that every command loads. Any other stays an import, as does the native SQLite binding. */
const BUNDLED_PACKAGES = [
  '@exodus/bytes',
  'ajv',
  'ajv-formats',
  'big.js',
  'commander',
  'env-paths',
  'eventsource-parser',
  'fastest-levenshtein',
  'jsonrepair',
  'kysely',
  'liquidjs',
  'lru-cache',
  'mime',
  'nanotar',
  'p-limit',
  'pino',
  'porter2',
  'prom-client',
  'typebox',
  'yaml',
]
/** The CommonJS packages in the bundle need a `require` for Node's own modules. */
const DEFINE_REQUIRE =
  "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);"

const sourceOf = (path) => relative('src', path).replaceAll(sep, '/')
const isOwn = (path) => !sourceOf(path).startsWith('../')

/** What a bundled package imports is bundled too, since another version of it may be the one beside Stepgate. */
function leaveExternal({ path, importer }) {
  const isBundled = BUNDLED_PACKAGES.some((name) => path === name || path.startsWith(`${name}/`))
  return importer && isOwn(importer) && !isBundled ? { path, external: true } : undefined
}

/** The thread pool and the jobs find each other by URL, so each has a file of its own in the bundle. */
const THREADED = readdirSync('src', { recursive: true })
  .map((name) => join('src', name))
  .filter((path) => path.endsWith('.ts') && readFileSync(path, 'utf8').includes('module: import.meta.url'))
  .map(sourceOf)
const flatNameOf = (source) => source.replace(/\.ts$/, '').replaceAll('/', '-')

/** Rewrites `import.meta.url`: a job's is its file in the bundle, and any other module's is its own file in dist/. */
function loadInPlace({ path }) {
  const source = sourceOf(path)
  const isThreaded = THREADED.includes(source) || source === 'kernel/workers.ts'
  const place = isThreaded ? `./${flatNameOf(source)}.js` : `../${source.replace(/ts$/, 'js')}`
  const contents = readFileSync(path, 'utf8').replaceAll('import.meta.url', `new URL('${place}', import.meta.url).href`)
  return { contents, loader: 'ts' }
}

/** Gives the paths of the files that went in. */
async function bundle(entryPoints) {
  const { metafile } = await build({
    entryPoints,
    outdir: OUT,
    bundle: true,
    splitting: true,
    platform: 'node',
    format: 'esm',
    target: 'es2023',
    banner: { js: DEFINE_REQUIRE },
    metafile: true,
    logLevel: 'error',
    plugins: [
      {
        name: 'own-code',
        setup(bundler) {
          bundler.onResolve({ filter: /^[^.]/ }, leaveExternal)
          bundler.onLoad({ filter: /\.ts$/ }, loadInPlace)
        },
      },
    ],
  })
  return Object.keys(metafile.inputs)
}

function noticeOf(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'))
  const files = readdirSync(folder).filter((file) => /^(?:licen[cs]e|notice)/i.test(file))
  if (files.length === 0) throw new Error(`${name} has no licence file to ship with the bundle.`)
  return [`${name} ${version} (${license})`, ...files.map((file) => readFileSync(join(folder, file), 'utf8'))].join(
    '\n\n',
  )
}

rmSync(OUT, { recursive: true, force: true })
// Two bundles, since each entry point cuts the shared code into more files, and each file takes time to load.
const inputs = [
  // The benchmark that tells what the audit log costs has to reach the bundle's own `Audit`.
  ...(await bundle({ main: './src/main.ts', audit: './src/access/audit.ts' })),
  ...(await bundle({
    'worker-thread': './src/kernel/worker-thread.ts',
    ...Object.fromEntries(THREADED.map((source) => [flatNameOf(source), `./src/${source}`])),
  })),
]

const folders = inputs.flatMap((path) => /.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? [])
const notices = [...new Set(folders)].toSorted().map(noticeOf)
writeFileSync(join(OUT, 'LICENSES.txt'), notices.join(`\n${'-'.repeat(80)}\n\n`))
writeFileSync('dist/main.js', "#!/usr/bin/env node\nimport './bundle/main.js'\n")
