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

/** Migration 2. The lists are JSON. */
export const DEVICES_GRANTS = `
ALTER TABLE devices ADD COLUMN workspaces TEXT NOT NULL DEFAULT '[]';
ALTER TABLE devices ADD COLUMN given_name TEXT NOT NULL DEFAULT '';
ALTER TABLE devices ADD COLUMN ancestors TEXT NOT NULL DEFAULT '[]';
ALTER TABLE devices ADD COLUMN terminal INTEGER NOT NULL DEFAULT 0;`;
