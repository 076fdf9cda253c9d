// Signs in the code of other languages. They only ever raise the level: such code is at least `medium`.
export const STARTS_COMMAND =
  /\b(system|popen|Popen|exec(File)?Sync|spawn(Sync)?|subprocess\.\w+|shell_exec|passthru|do shell script)\b|(?<!\/\.)\bexec\b/;
export const DELETES =
  /\b(rmtree|rm(dir)?Sync|unlink(Sync)?|rm_rf?|remove_tree|removedirs|rimraf|os\.remove|Deno\.remove(Sync)?|File\.delete)\b|\.rm\(/;
export const OPENS =
  /\b(open|Path|readFile(Sync)?|(write|append)File(Sync)?|file_(get|put)_contents|File\.(read|write))\(/;
export const WRITES =
  /\b(writeFile|appendFile|write_text|write_bytes|file_put_contents|File\.write)|, ?['"][wa]b?\+?['"]/;
export const HOME_FOLDER = /\b(homedir\(\)|Path\.home\(\)|env\.HOME|Dir\.home|environ\[.HOME.\])/;
export const USES_NETWORK = /\b(urlopen|urllib|requests\.|fetch\(|https?\.(get|request)|Net::HTTP|open-uri|LWP|httpx)/;
export const SENDS = /\.(post|put|patch|delete)\(|method: ?['"](POST|PUT|DELETE|PATCH)/i;
export const EVALUATES = /(?<![.\w])(eval|exec)\b ?\(|new Function\(/;
export const DECODES = /b64decode|base64|atob\(|fromhex/;
export const ENVIRONMENT = /\b(os\.environ|process\.env)\b(?![.[])/;
export const OPENS_SOCKET = /\b(socket|fsockopen|TCPSocket|net\.connect)\b/i;
export const OFFERS_SHELL = /dup2|pty\.spawn|\/bin\/(ba)?sh|sh -i/;

export const CHANGES_DATA = "Changes a database";

/** By the SQL, or the command of Redis or MongoDB. The first that matches counts. */
export const QUERIES: [pattern: RegExp, level: "high" | "critical", text: string][] = [
  [/\bdrop\s+(database|schema|keyspace)\b|dropDatabase|\bflush(all|db)\b/i, "critical", "Deletes a whole database"],
  [/\bdrop\s+\w|\.drop\(|\btruncate\s/i, "high", "Deletes a table or another part of a database"],
  [/\bdelete\s+from\b|\.(delete(One|Many)|remove)\(|^(del|unlink)\b/i, "high", "Deletes records from a database"],
  [
    /\\!|\bto\s+program\b|\binto\s+outfile\b|^\.(shell|system)\b|pg_terminate_backend|^shutdown\b|^config set/i,
    "high",
    "Acts on the database's computer",
  ],
  [
    /\b(update\s+\S+\s+set|insert\s+into|replace\s+into|alter\s+\w+|grant\s+\w|revoke\s+\w|create\s+(table|user|role|index|database))|\.(update|insert|replace)(One|Many)?\(|^(h?set|expire)\b/i,
    "high",
    CHANGES_DATA,
  ],
];
