// Serves the console's files. It is a page like any other client, and has no route of its own beyond these.
import { readFile } from 'node:fs/promises'
import fastifyStatic from '@fastify/static'
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify'
import { packagePath } from '../kernel/package.js'
import { pathOf } from './admission.js'

const POLICY = [
  "default-src 'none'",
  ...['script-src', 'style-src', 'connect-src', 'base-uri'].map((source) => `${source} 'self'`),
  // The editor's marks are drawings inside its styles.
  "img-src 'self' data:",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
].join('; ')

async function sendPage(request: FastifyRequest, reply: FastifyReply): Promise<string> {
  // The base is relative, so that it holds under whatever prefix a gateway has stripped.
  const depth = pathOf(request).split('/').length - 2
  const page = await readFile(packagePath('dist/console/index.html'), 'utf8')
  reply
    .type('text/html; charset=utf-8')
    .headers({ 'content-security-policy': POLICY, 'cache-control': 'no-cache', 'x-content-type-options': 'nosniff' })
  return page.replace('%BASE%', `${'../'.repeat(depth)}console/`)
}

export async function addConsole(server: FastifyInstance): Promise<void> {
  // The assets are cached for good, since their names hold a hash of their content.
  const assets = { root: packagePath('dist/console/assets'), preCompressed: true, immutable: true, maxAge: '1y' }
  await server.register(fastifyStatic, { ...assets, prefix: '/console/assets/', decorateReply: false, index: false })
  server.get('/console', sendPage).get('/console/*', sendPage)
}
