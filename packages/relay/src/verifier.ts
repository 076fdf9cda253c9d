/** What a token entitles its holder to. */
export interface Grant {
  /** Tokens of one account share its quota. */
  account: string;
  maxBridges?: number;
  /** The token is verified again after this long, for as long as a bridge uses it. */
  recheckAfterMs: number;
}

/** Decides which bridges a relay serves. */
export interface Verifier {
  /** Undefined refuses the token. Rejects if there is no telling just now. */
  verify(token: string): Promise<Grant | undefined>;
}
