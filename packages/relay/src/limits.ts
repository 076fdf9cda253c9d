/** Each is for one process. */
export interface Limits {
  maxBridges: number;
  maxLinks: number;
  /** Unless the verifier names another number for the account. */
  bridgesPerToken: number;
  /** For each bridge, both ways together. */
  kilobytesPerSecond: number;
  /** For each client address. */
  opensPerMinute: number;
}

export const DEFAULT_LIMITS: Limits = {
  maxBridges: 20_000,
  maxLinks: 5000,
  bridgesPerToken: 20,
  kilobytesPerSecond: 4000,
  opensPerMinute: 300,
};
