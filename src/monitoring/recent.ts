const BUCKETS = 60

interface Totals {
  count: number
  failures: number
  elapsedMs: number
}

/** Totals over the last `spanMs`, to within a sixtieth of it, in constant memory. */
export class Recent {
  readonly #bucketMs: number
  #buckets: (Totals & { number: number })[] = []

  constructor(spanMs: number) {
    this.#bucketMs = spanMs / BUCKETS
  }

  add(now: number, isFailure: boolean, elapsedMs = 0): void {
    const number = Math.floor(now / this.#bucketMs)
    let bucket = this.#buckets.at(-1)
    if (bucket?.number !== number) {
      bucket = { number, count: 0, failures: 0, elapsedMs: 0 }
      this.#buckets = [...this.#buckets.slice(1 - BUCKETS), bucket]
    }
    bucket.count++
    bucket.failures += Number(isFailure)
    bucket.elapsedMs += elapsedMs
  }

  totals(now: number): Totals {
    const live = this.#buckets.filter(({ number }) => number > now / this.#bucketMs - BUCKETS)
    const sum = (part: keyof Totals): number => live.reduce((total, bucket) => total + bucket[part], 0)
    return { count: sum('count'), failures: sum('failures'), elapsedMs: sum('elapsedMs') }
  }
}
