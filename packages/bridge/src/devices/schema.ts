export const DEVICES_TABLE = `
CREATE TABLE devices (
  public_key TEXT PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  name TEXT NOT NULL,
  scope INTEGER NOT NULL,
  paired_at REAL NOT NULL,
  last_seen_at REAL NOT NULL,
  renewed_at REAL NOT NULL,
  plain_http INTEGER NOT NULL,
  only_from TEXT NOT NULL,
  needs_network INTEGER NOT NULL
) STRICT;`;
