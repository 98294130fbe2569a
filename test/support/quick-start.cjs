// Tunes Node for a process that lives for seconds. Each test file and each command that it runs loads this first.
const { enableCompileCache } = require('node:module')
const path = require('node:path')
const { setFlagsFromString } = require('node:v8')
const { isMainThread } = require('node:worker_threads')

// V8 would spend a quarter of such a process's CPU time on optimising code that is about to end. These flags leave it
// only the hottest code. They are listed by version, since V8 complains on standard error of one that it does not know.
const UNOPTIMISED_WASM = ['--no-wasm-dynamic-tiering', '--no-wasm-tier-up']
const FLAGS_BY_NODE = {
  20: ['--interrupt-budget=1000000', ...UNOPTIMISED_WASM],
  22: ['--invocation-count-for-turbofan=40000', ...UNOPTIMISED_WASM],
  24: ['--invocation-count-for-turbofan=40000', ...UNOPTIMISED_WASM],
}

if (isMainThread) for (const flag of FLAGS_BY_NODE[parseInt(process.versions.node)] ?? []) setFlagsFromString(flag)

// Node 20 has no such cache.
enableCompileCache?.(path.join(__dirname, '../../.tap/compile-cache'))
