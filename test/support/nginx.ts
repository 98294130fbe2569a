// The service behind a real nginx, which is set up by the file that users are given.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createInterface } from 'node:readline'
import type { Test } from 'tap'
import { packagePath } from '#src/kernel/package.js'
import type { Json } from './api.js'
import { freePort } from './ports.js'
import { findProgram } from './programs.js'
import { startService, writeFiles } from './service.js'

function mainConfiguration(port: number, serverDirectives: string): string {
  const scratchPaths = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((use) => `${use}_temp_path ${use};`)
  // Compression is what makes nginx hold back a stream that it may buffer.
  // One process, because under root the workers would run as a user who cannot read the test's folder.
  return `
    daemon off;
    master_process off;
    pid nginx.pid;
    error_log stderr notice;
    events {}
    http {
      access_log off;
      gzip on;
      gzip_types text/event-stream;
      ${scratchPaths.join('\n')}
      server {
        listen 127.0.0.1:${port};
        include stepgate.conf;
        ${serverDirectives}
      }
    }`
}

function runNginx(t: Test, folder: string): Promise<void> {
  const nginx = spawn(findProgram('nginx'), ['-p', folder, '-c', 'nginx.conf'], { stdio: ['ignore', 'ignore', 'pipe'] })
  const closed = once(nginx, 'close')
  t.teardown(() => {
    nginx.kill()
    return closed
  })
  const log: string[] = []
  return new Promise((resolve, reject) => {
    closed.then(() => reject(new Error(`nginx exited:\n${log.join('\n')}`)), reject)
    createInterface(nginx.stderr).on('line', (line) => {
      log.push(line)
      // It logs its version once its sockets are open.
      if (/\[notice\] .* nginx\/\d/.test(line)) resolve()
    })
  })
}

/** Has nginx ask `url` who each caller is. The reply's `x-user` and `x-role` say. */
export const signingInAt = (url: string): string => `
  auth_request /sign-in;
  auth_request_set $stepgate_user $upstream_http_x_user;
  auth_request_set $stepgate_role $upstream_http_x_role;
  location = /sign-in {
    internal;
    proxy_pass ${url};
    proxy_pass_request_body off;
    proxy_set_header Content-Length "";
  }`

/** Gives the service's public URL. `serverDirectives` go into nginx's `server` block. */
export async function startBehindNginx(t: Test, settings: Json, serverDirectives = ''): Promise<string> {
  const port = await freePort()
  const publicUrl = `http://127.0.0.1:${port}/flows`
  const service = await startService(t, { ...settings, server: { publicUrl, ...(settings.server as Json) } })
  const location = readFileSync(packagePath('config/gateway/nginx.conf'), 'utf8')
  const folder = writeFiles({
    'nginx.conf': mainConfiguration(port, serverDirectives),
    'stepgate.conf': location.replaceAll('http://127.0.0.1:3000', service.url),
  })
  await runNginx(t, folder)
  return publicUrl
}
