// Which calls go through which proxy. undici's own choice would send loopback there too, and knows no ranges.
import { BlockList, isIP } from 'node:net'

export interface Proxies {
  /** The URL of the proxy for `http:` addresses. */
  http?: string
  https?: string
  /** The entries of `NO_PROXY`. */
  exceptions: string[]
}

/** A proxy would take these for its own machine. */
const THIS_MACHINE = ['localhost', '127.0.0.0/8', '0.0.0.0', '::1', '::']

const withoutBrackets = (host: string): string => host.replace(/^\[(.*)\]$/, '$1')
const familyOf = (address: string): 'ipv4' | 'ipv6' => (isIP(address) === 6 ? 'ipv6' : 'ipv4')

/** An entry is `*`, a name with those beneath it, an address or a range. A name or an address may have a port. */
function matcherOf(entry: string): (host: string, port: string) => boolean {
  const [, hosts = entry, onlyPort] = /^([^:]+|\[.+\]):(\d+)$/.exec(entry) ?? []
  const [address = '', bits] = hosts.split('/').map(withoutBrackets)
  const name = hosts.toLowerCase().replace(/^\*?\.|\.$/g, '')
  const range = new BlockList()
  const allBits = isIP(address) === 6 ? 128 : 32
  if (isIP(address) && /^\d+$/.test(bits ?? '0'))
    range.addSubnet(address, Math.min(Number(bits ?? allBits), allBits), familyOf(address))
  return (host, port) =>
    (onlyPort ?? port) === port &&
    (name === '*' || (isIP(host) ? range.check(host, familyOf(host)) : `.${host}`.endsWith(`.${name}`)))
}

/** The result gives the URL of an address's proxy, or nothing for an address that is called directly. */
export function chooseProxy({ http, https, exceptions }: Proxies): (url: URL | string) => string | undefined {
  if (!http && !https) return () => undefined
  const matchers = [...THIS_MACHINE, ...exceptions].map(matcherOf)
  return (url) => {
    const { protocol, hostname, port } = new URL(url)
    const [proxy, usualPort] = protocol === 'https:' ? [https, '443'] : [http, '80']
    const host = withoutBrackets(hostname).replace(/\.$/, '')
    return matchers.some((matches) => matches(host, port || usualPort)) ? undefined : proxy
  }
}
