// Installs and builds, each only when something has changed. It runs before any dependency is there.
import { spawnSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

process.chdir(fileURLToPath(new URL('..', import.meta.url)))

const BUILD_STAMP = 'dist/.sources'

function npm(...words) {
  // npm is a script on Windows, and only a shell runs those. Its output is kept off our standard output.
  // An `npm install -g .` hands its setting down to us, and the build's tools belong in this folder.
  const { status } = spawnSync('npm', [...words, '--global=false'], {
    stdio: ['ignore', 2, 2],
    shell: process.platform === 'win32',
  })
  if (status !== 0) process.exit(status ?? 1)
}

function packagesIn(lockFile) {
  return existsSync(lockFile) ? JSON.parse(readFileSync(lockFile, 'utf8')).packages : {}
}

/** By npm's own record of what it installed, so that an `npm ci` typed by hand counts too. */
function isInstalled() {
  const installed = packagesIn('node_modules/.package-lock.json')
  const wanted = Object.entries(packagesIn('package-lock.json')).filter(([path, { optional }]) => path && !optional)
  return wanted.every(([path, { version }]) => installed[path]?.version === version && existsSync(path))
}

/** It does not after an install that skipped scripts, or under another major version of Node. */
function sqliteLoads() {
  return spawnSync(process.execPath, ['--eval', "require('better-sqlite3')(':memory:')"]).status === 0
}

function digestOfSources() {
  const hash = createHash('sha256')
  const sources = readdirSync('src', { recursive: true }).map((name) => join('src', name))
  for (const path of ['package-lock.json', 'tsconfig.json', ...sources.toSorted()]) {
    if (statSync(path).isFile()) hash.update(path).update(readFileSync(path))
  }
  return hash.digest('hex')
}

if (!isInstalled()) {
  // npm runs this as `prepare` after each install too, and one that left out the build's tools meant to.
  if (process.env.npm_lifecycle_event === 'prepare' && process.env.npm_config_omit?.includes('dev')) process.exit()
  console.error('Installing. Where no prebuilt SQLite binding can be fetched, compiling it takes about three minutes.')
  // Without scripts, since one of them is this. The only one that is needed runs below.
  npm('ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund')
}
if (!sqliteLoads()) npm('rebuild', 'better-sqlite3')

const digest = digestOfSources()
if (!existsSync(BUILD_STAMP) || readFileSync(BUILD_STAMP, 'utf8') !== digest) {
  console.error('Building.')
  rmSync('dist', { recursive: true, force: true })
  npm('run', '--silent', 'build')
  // `npm install -g .` links the command to this file, and marks it only once.
  chmodSync('dist/main.js', 0o755)
  writeFileSync(BUILD_STAMP, digest)
}
