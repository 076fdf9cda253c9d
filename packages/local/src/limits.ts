/** The most that one message may hold, on any route. */
export const MAX_MESSAGE_BYTES = 16 * 1024 * 1024;
export const MAX_COMMAND_BYTES = 1024 * 1024;
export const MAX_NESTING = 100;
export const MAX_PENDING_REQUESTS = 1000;
