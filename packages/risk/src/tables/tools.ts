// Agents' own tools, by their whole name.
export const LOCAL_TOOL = /^(TodoWrite|TodoRead|write_todos|update_plan)$/i;
export const SEARCH_TOOL = /^(Glob|Grep|LS|list|list_directory|search_file_content|grep_search)$/i;

// Any tool, by the words of its name.
export const READING_TOOL = /^(\w+ )?(get|list|read|search|describe|view|show|find)\b(?!.*\b(and|or)\b)/;
export const DELETING_TOOL = /\b(delete|remove|drop|destroy|purge|truncate|terminate|wipe|revoke|rm)\b/;
export const WRITING_TOOL = /\b(write|edit|create|move|rename|append|save|patch|replace|copy|update)\b/;
export const REMOTE_TOOL =
  /\b(send|post|publish|deploy|push|merge|pay|charge|refund|transfer|invite|upload|release|apply|cancel|approve)\b|\b(create|update|close|add) (issue|pull|comment|repo|user|ticket|page|event|record)/;

export const FIELDS = {
  command: /^(command|cmd|shell_?command)$/i,
  query: /^(sql|query|statement)$/i,
  url: /^(url|uri)s?$/i,
  glob: /^(pattern|glob|include)$/i,
  path: /path|^(files?|file_?name|dir|directory|folder|source|destination)$/i,
};
