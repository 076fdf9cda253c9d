// Run as `sweeper MARK PID` once the bridge has died, to end the agent that it left behind.
import { sweep } from "@compa/local/processes/family";

const [mark, root] = process.argv.slice(2);
if (mark) void sweep({ mark, root: Number(root) || undefined });
