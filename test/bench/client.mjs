// The load comes from the same two cores as the service, so its client does as little as it can.
import { Pool } from 'undici'

/** Gives `call(method, path, headers, body)`, which resolves with the reply's status and its bytes. */
export function clientOf(url) {
  const pool = new Pool(url)
  return (method, path, headers, body) =>
    new Promise((resolve, reject) => {
      const chunks = []
      let status
      pool.dispatch(
        { method, path, headers, body },
        {
          onConnect() {},
          onHeaders: (code) => (status = code),
          onData: (chunk) => chunks.push(chunk),
          onComplete: () => resolve({ status, bytes: Buffer.concat(chunks) }),
          onError: reject,
        },
      )
    })
}
