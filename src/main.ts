#!/usr/bin/env node
import { runCli } from './cli/start.js'

// The app is imported only by a command that needs it, so that `--help` is instant.
process.exitCode = await runCli(process.argv, {
  createService: async (...given) => (await import('./app.js')).createApp(...given),
  copyDatabase: async (...given) => (await import('./db/copy.js')).copyDatabase(...given),
})
