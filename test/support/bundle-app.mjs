// Bundles `dist/` and its packages, when they have changed. `.taprc` runs this before the tests.
// The shipped bundle is only the command. This one has the modules that tests import, which Node is as slow to load one by one.
import { createHash } from 'node:crypto'
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { basename, dirname, join, relative, sep } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { build, transform } from 'esbuild'

const ROOT = fileURLToPath(new URL('../..', import.meta.url))
const DIST = join(ROOT, 'dist')
/** preload.cjs puts the tests here too, so the `package.json` in this folder says what `#src/` means to them. */
const BUNDLES = join(ROOT, '.tap/bundles')
const OUT = join(BUNDLES, 'dist')
const STAMP = join(OUT, '.inputs')

const UNBUNDLED = [
  // These load native code, or start threads from their own files.
  'better-sqlite3',
  'piscina',
  'pg',
  '@temporalio/*',
  // These are CommonJS and loaded with `import()`, to which a bundle would give only a default export.
  'undici',
  '@opentelemetry/*',
  // Its tables are slow to bundle, and no quicker to load afterwards.
  'gpt-tokenizer',
]
/** The CommonJS packages in the bundle need a `require` for Node's own modules. */
const DEFINE_REQUIRE = "const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);"

function filesUnder(folder, extension) {
  const names = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(extension))
  return names.map((name) => join(folder, name)).toSorted()
}

const MODULES = filesUnder(DIST, '.js').filter((path) => !path.startsWith(join(DIST, 'bundle')))

/** The thread pool and the jobs find each other by URL, so each is an entry point and has its URL in the bundle. */
const THREADED = [
  join(DIST, 'kernel/workers.js'),
  join(DIST, 'kernel/worker-thread.js'),
  ...MODULES.filter((path) => readFileSync(path, 'utf8').includes('module: import.meta.url')),
]

/** Each module that a test names. A name that is wrong is left to fail in its own test. */
function findEntryPoints() {
  const sources = filesUnder(join(ROOT, 'test'), '.ts').filter((path) => !path.includes(`${sep}node_modules${sep}`))
  const named = sources.flatMap((path) => readFileSync(path, 'utf8').match(/(?<='#src\/)[^']+/g) ?? [])
  const paths = named.map((name) => join(DIST, name)).filter((path) => existsSync(path))
  return [...new Set([...paths, ...THREADED])]
}

function digestOf(entryPoints) {
  const hash = createHash('sha256').update(entryPoints.join())
  for (const path of [fileURLToPath(import.meta.url), join(ROOT, 'package-lock.json'), ...MODULES])
    hash.update(readFileSync(path))
  return hash.digest('hex')
}

/** Maps all of a package's file to its first line, since Node parses every source map at every start. */
function shortSourceMap(path) {
  const map = JSON.stringify({ version: 3, sources: [basename(path)], mappings: 'AAAA' })
  return `\n//# sourceMappingURL=data:application/json;base64,${btoa(map)}`
}

/** Writes a module's own path into it, so that it still finds the files beside it. */
async function loadInPlace({ path }) {
  let contents = readFileSync(path, 'utf8')
  if (/import\.meta\.url|__dirname|__filename/.test(contents)) {
    const place = THREADED.includes(path) ? join(OUT, relative(DIST, path)) : path
    const define = {
      'import.meta.url': JSON.stringify(pathToFileURL(place).href),
      __dirname: JSON.stringify(dirname(place)),
      __filename: JSON.stringify(place),
    }
    contents = (await transform(contents, { define, sourcefile: basename(path), sourcemap: 'inline' })).code
  }
  return { contents: path.startsWith(DIST) ? contents : contents + shortSourceMap(path) }
}

const entryPoints = findEntryPoints()
const digest = digestOf(entryPoints)
if (!existsSync(STAMP) || readFileSync(STAMP, 'utf8') !== digest) {
  rmSync(OUT, { recursive: true, force: true })
  await build({
    entryPoints,
    outbase: DIST,
    outdir: OUT,
    bundle: true,
    splitting: true,
    external: UNBUNDLED,
    platform: 'node',
    format: 'esm',
    banner: { js: DEFINE_REQUIRE },
    sourcemap: true,
    sourcesContent: false,
    logLevel: 'error',
    plugins: [{ name: 'in-place', setup: (bundler) => bundler.onLoad({ filter: /\.[cm]?js$/ }, loadInPlace) }],
  })
  writeFileSync(join(BUNDLES, 'package.json'), JSON.stringify({ type: 'module', imports: { '#src/*': './dist/*' } }))
  writeFileSync(STAMP, digest)
}
