import { useEffect, useState } from 'preact/hooks'

/** Draws its component again each second, for what it works out from the time of day. */
export function useTicking(isOn: boolean): void {
  const [, setTicks] = useState(0)
  useEffect(() => {
    const timer = isOn ? setInterval(() => setTicks((ticks) => ticks + 1), 1000) : undefined
    return () => clearInterval(timer)
  }, [isOn])
}
