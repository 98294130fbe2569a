// Portkey's gateway as it is shipped. It would listen on every address, so it is given a free port of loopback.
import { Server } from 'node:net'

// oxlint-disable-next-line typescript/unbound-method -- It is called with its server below.
const { listen } = Server.prototype
Server.prototype.listen = function (...given) {
  this.once('listening', () => process.send(`http://127.0.0.1:${this.address().port}`))
  return listen.call(this, { host: '127.0.0.1', port: 0 }, ...given.filter((each) => typeof each === 'function'))
}
process.on('disconnect', () => process.exit())
await import('../node_modules/@portkey-ai/gateway/build/start-server.js')
