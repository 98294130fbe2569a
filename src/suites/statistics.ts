/** The normal quantile for 95%, both sides. */
const Z = 1.959963984540054

/** Wilson's score interval at 95%. */
export function wilsonInterval(passed: number, total: number): [number, number] {
  if (total === 0) return [0, 1]
  const centre = (passed + Z ** 2 / 2) / (total + Z ** 2)
  const spread = (Z / (total + Z ** 2)) * Math.sqrt((passed * (total - passed)) / total + Z ** 2 / 4)
  return [passed === 0 ? 0 : centre - spread, passed === total ? 1 : centre + spread]
}

/** The exact one-sided sign test: the chance of this many regressions or more, if each change were a coin's toss. */
export function signTest(regressed: number, fixed: number): number {
  if (regressed === 0) return 1
  const changes = regressed + fixed
  // In logarithms, since 2 to the power of a few thousand is no double.
  let logTerm = -changes * Math.LN2
  let sum = 0
  for (let count = 0; count <= fixed; count++) {
    sum += Math.exp(logTerm)
    logTerm += Math.log((changes - count) / (count + 1))
  }
  return Math.min(sum, 1)
}
