import Type from 'typebox'
import { ServiceError } from '../kernel/errors.js'
import { type Operation, operation } from '../kernel/operation.js'
import { Strict } from '../kernel/shapes.js'

const PROBE = { method: 'GET' as const, tag: 'Service', role: 'anyone' as const, example: {} }

/** `checkDatabase` rejects while nothing can be stored. */
export function monitoringOperations(checkDatabase: () => Promise<void>): Operation[] {
  return [
    operation({
      ...PROBE,
      name: 'get_health',
      path: '/health',
      summary: 'See that the process is alive',
      output: Strict({ status: Type.Literal('alive') }),
      errors: [],
      handle: () => Promise.resolve({ data: { status: 'alive' as const } }),
    }),
    operation({
      ...PROBE,
      name: 'get_readiness',
      path: '/ready',
      summary: 'See that the service can take work',
      output: Strict({ status: Type.Literal('ready') }),
      errors: ['UNAVAILABLE'],
      async handle() {
        await checkDatabase().catch((cause: unknown) => {
          throw new ServiceError('UNAVAILABLE', 'The database cannot be read or written.', { cause })
        })
        return { data: { status: 'ready' as const } }
      },
    }),
  ]
}
