import { useEffect, useState } from "react";

// About the time from deciding to tap to the tap itself.
const STEADY_MS = 500;

/** False for a moment after mounting and after each change of `place`: a tap then was aimed at something else. */
export function useSteady(place: number | string): boolean {
  const [steadyAt, setSteadyAt] = useState<number | string>();
  useEffect(() => {
    const timer = setTimeout(() => setSteadyAt(place), STEADY_MS);
    return () => clearTimeout(timer);
  }, [place]);
  return steadyAt === place;
}
