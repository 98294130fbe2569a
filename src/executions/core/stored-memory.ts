// What the log holds of conversations and of the cache. The rules of stored.ts hold here too.
import type { Ref } from './stored-refs.js'

/** What a prompt step found outside its execution. Each reference is to this execution's own copy. */
export interface Recalled {
  /** `earlier` has a list of messages for each turn, oldest first. */
  conversation?: { key: string; earlier: Ref[] }
  cache?: { key: string; hit?: CacheHit }
}

export interface CachedAnswer {
  result: Ref
  /** The model's text, where that differs from the result. */
  answer?: Ref
  /** The references to what the step's judges were asked, as JSON. They are only compared. */
  questions: string
  /** What each judge said. */
  verdicts: Ref[]
}

export interface CacheHit extends CachedAnswer {
  /** The root execution that got the answer. */
  from: string
}

/** An answer that the cache may hold. */
export interface CacheMark {
  key: string
  result: Ref
}

export interface TurnContent {
  /** The step's first messages, of which the user's last is the question. */
  prepared: Ref
  /** The messages of its rounds of tools. */
  rounds: Ref[]
  answer: Ref
}

/** What a step adds to its conversation. */
export interface ConversationTurn extends TurnContent {
  /** The id stays the same through forks that copy, edit or repair the step. */
  id: string
  workflowId: string
  key: string
  /** An earlier execution has added the turn, so one that has been deleted since is not added again. */
  isAdded?: boolean
}

/** What a fork keeps of a step's part in conversations and in the cache. */
export interface ForkMemory {
  turn?: ConversationTurn
  /** The turns of the step's items and of its child, which its copy stands for. */
  turnsWithin?: ConversationTurn[]
  /** The cached answers of the step itself, or of its items and its child. */
  cacheMarks?: CacheMark[]
}
