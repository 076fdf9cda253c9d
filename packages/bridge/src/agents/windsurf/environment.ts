/** Its payloads do not name the workspace, but its hooks run there. */
export const WINDSURF_ENVIRONMENT = ["PWD"];
