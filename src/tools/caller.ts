// Who makes a call to the outside, and to whom.
import type { Fault } from '../kernel/faults.js'
import type { Hold, Standing } from '../kernel/holds.js'

export const PEER_LABELS = { provider: 'provider', service: 'service', mcpServer: 'MCP server' }

/** Something outside that Stepgate calls. */
export interface Peer {
  kind: keyof typeof PEER_LABELS
  name: string
}

export interface PeerObserver {
  called: (peer: Peer, fault: Fault | undefined, elapsedMs: number) => void
  /** `isOpen` is whether any of the peer's breakers is. */
  breakerChanged: (peer: Peer, isOpen: boolean) => void
}

/** A step of an execution. */
export interface Caller extends Standing {
  workflowId: string
  executionId: string
  /** The call must wait, or now waits for another reason. */
  onHeld: (reason: Hold) => void
  /** The call has a slot, and is sent once this resolves. A rejection withdraws it, and is passed on. */
  beforeSend: () => Promise<void>
}

export interface Bounds {
  /** Counted from when the call is sent. */
  timeoutMs: number
  signal: AbortSignal
  /** Without one, somebody is waiting for the answer on an open request. */
  caller?: Caller
  onSent?: () => void
  /** Sent with the call, whose place in a trace it gives. */
  traceparent?: string
}
