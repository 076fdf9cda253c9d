/** Marks all that descends from an agent or a shell that we started. */
export const MARK_VARIABLE = "COMPA_AGENT_RUN";
