// Swagger UI, under our own top bar.
import swagger from '@fastify/swagger'
import swaggerUi from '@fastify/swagger-ui'
import type { FastifyInstance } from 'fastify'
import type { JsonObject } from '../kernel/json.js'
import { buildOpenApi } from './openapi.js'
import type { Routing } from './routes.js'

const SVG = 'image/svg+xml'
const MARK = `<rect width="24" height="24" rx="6" fill="#4338ca"/>
  <path d="M5 17h4.5v-4.5H14V8h5" fill="none" stroke="#fff" stroke-width="2.4" stroke-linecap="round" stroke-linejoin="round"/>`
const NAME =
  '<text x="31" y="17" font-family="system-ui, sans-serif" font-size="15" font-weight="700" fill="#fff">Stepgate</text>'
const drawing = (width: number, shapes: string): string =>
  `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} 24">${shapes}</svg>`
const LOGO = drawing(112, MARK + NAME)
/** Hides the top bar's address box, which would load another service's document. */
const STYLE = '.swagger-ui .topbar { background: #1e1b4b } .swagger-ui .topbar .download-url-wrapper { display: none }'

export async function addDocs(
  server: FastifyInstance,
  { operations }: Routing,
  publicUrl: string | undefined,
): Promise<void> {
  // The document is filled for its first reader, since building it would slow the start.
  const document: JsonObject = {}
  const filled = (): JsonObject =>
    document.openapi ? document : Object.assign(document, buildOpenApi(operations, publicUrl))
  const prefix = publicUrl === undefined ? '' : new URL(publicUrl).pathname.replace(/\/$/, '')
  await server.register(swagger, { mode: 'static', specification: { document: document as never } })
  const uiConfig = { deepLinking: true, tryItOutEnabled: true, defaultModelsExpandDepth: 0 }
  await server.register(swaggerUi, {
    routePrefix: '/docs',
    indexPrefix: prefix,
    logo: { type: SVG, content: Buffer.from(LOGO), href: `${prefix}/console/` },
    theme: {
      title: 'Stepgate',
      favicon: [{ filename: 'icon.svg', rel: 'icon', sizes: 'any', type: SVG, content: drawing(24, MARK) }],
      css: [{ filename: 'theme.css', content: STYLE }],
    },
    uiConfig,
    uiHooks: {
      onRequest(_request, _reply, done) {
        filled()
        done()
      },
    },
  })
  server.get('/openapi.json', filled)
  server.get('/', (_request, reply) => reply.redirect(`${prefix}/docs`))
}
