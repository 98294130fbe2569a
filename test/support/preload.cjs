// Runs a TypeScript test without module hooks. `.taprc` has Node load this file before tap's own loaders.
const Module = require('node:module')
const path = require('node:path')

const ROOT = path.join(__dirname, '../..')

// tap's hooks, for mocks and coverage, cannot be turned off in its settings. They pass each of the app's modules
// through another thread, which costs a second in every test file and again in every worker thread.
Module.register = () => {}
if (Module.registerHooks) Module.registerHooks = () => {}
Module.syncBuiltinESMExports()

/**
 * Gives the path of one file that holds the test and its support code. Packages stay imports, and so does the app, which is
 * found in what bundle-app.mjs has made.
 */
function bundle(testPath) {
  // A thread for esbuild pays off only over many calls.
  process.env.ESBUILD_WORKER_THREADS = '0'
  const outfile = path.join(ROOT, '.tap/bundles', `${path.relative(ROOT, testPath)}.mjs`)
  require('esbuild').buildSync({
    entryPoints: [testPath],
    outfile,
    bundle: true,
    packages: 'external',
    external: ['#src/*'],
    platform: 'node',
    format: 'esm',
    target: `node${process.versions.node}`,
    sourcemap: true,
    sourcesContent: false,
  })
  return outfile
}

const { runMain } = Module
Module.runMain = (main = process.argv[1]) => runMain(main.endsWith('.ts') ? bundle(main) : main)
