import { DEVICES_TABLE } from "../devices/schema.ts";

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
   ${DEVICES_TABLE}`,
];
