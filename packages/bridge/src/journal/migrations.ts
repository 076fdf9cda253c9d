import { DEVICES_GRANTS, DEVICES_TABLE } from "../devices/schema.ts";

/** Migration N takes a database from schema version N to N + 1. A released one never changes. */
export const MIGRATIONS: readonly string[] = [
  `CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
   CREATE TABLE entries (
     sequence INTEGER PRIMARY KEY,
     at INTEGER NOT NULL,
     kind TEXT NOT NULL,
     workspace TEXT NOT NULL,
     session TEXT NOT NULL,
     body BLOB
   );
   CREATE TABLE requests (
     id TEXT PRIMARY KEY,
     opened INTEGER NOT NULL,
     settled INTEGER,
     latest INTEGER
   ) WITHOUT ROWID;
   CREATE INDEX requests_by_settling ON requests (settled);
   CREATE TABLE sessions (id TEXT PRIMARY KEY, updated_at REAL NOT NULL, record TEXT NOT NULL) WITHOUT ROWID;
   CREATE INDEX sessions_by_time ON sessions (updated_at);
   CREATE TABLE items (
     version INTEGER PRIMARY KEY,
     session TEXT NOT NULL,
     id TEXT NOT NULL,
     at REAL NOT NULL,
     place INTEGER NOT NULL,
     open INTEGER NOT NULL,
     body BLOB NOT NULL,
     title TEXT NOT NULL,
     text TEXT NOT NULL,
     whole TEXT,
     UNIQUE (session, id)
   );
   CREATE INDEX items_by_change ON items (session);
   CREATE INDEX items_by_place ON items (session, at, place);
   CREATE INDEX open_items ON items (open) WHERE open;
   ${DEVICES_TABLE}`,
  `ALTER TABLE requests ADD COLUMN detailed INTEGER;
   CREATE TABLE checkpoints (
     place INTEGER PRIMARY KEY,
     id TEXT NOT NULL UNIQUE,
     root TEXT NOT NULL,
     session TEXT NOT NULL,
     at REAL NOT NULL,
     record TEXT NOT NULL
   );
   CREATE INDEX checkpoints_by_root ON checkpoints (root);
   CREATE INDEX checkpoints_by_session ON checkpoints (session);
   CREATE TABLE push_subscriptions (device TEXT PRIMARY KEY, record TEXT NOT NULL) WITHOUT ROWID;
   ${DEVICES_GRANTS}
   CREATE TABLE decisions (number INTEGER PRIMARY KEY, request TEXT NOT NULL, hash TEXT NOT NULL);`,
  `CREATE TABLE pictures (
     session TEXT NOT NULL,
     id TEXT NOT NULL,
     at REAL NOT NULL,
     bytes INTEGER NOT NULL,
     data BLOB NOT NULL,
     UNIQUE (session, id)
   );`,
];
