// A model server that plays a script. It speaks Anthropic Messages (POST /v1/messages), OpenAI Responses
// (/v1/responses), OpenAI chat completions (/v1/chat/completions) and Gemini (/v1beta/models/M:streamGenerateContent).
//
// The script is an array. Each request of the agent's loop uses up one step:
//   {"text": "done"}                              assistant text; ends the turn
//   {"tool": "Bash", "input": {"command": "ls"}}  a tool call; may also have "text" and an "id"
//   {"calls": [{"tool": ..., "input": ...}]}      several tool calls at once
//   {"status": 429, "headers": {}, "body": {}}    an HTTP error
// Optional keys:
//   "delayMs"    wait this long before answering
//   "when"       only for a request whose first user turn contains this text (subagents)
//   "side"       only for a side request
//   "namespace"  the tool's namespace (Responses only)
//   "signature"  the call's thought signature (Gemini only)
//   "usage"      {"input", "output", "cached"} tokens
//   "finish"     the provider's own word for why it stopped
//   "cut"        in place of the stream's ending: "reset" the connection, "end" it cleanly, or "stall"
//   "event"      in place of the stream's ending: this event, such as an error
// A string "input" is sent as it is: malformed JSON, or in Responses a free-form call, as apply_patch needs.
// After the last step every answer is "done". Side requests (titles, token counts, classifiers, suggestions, and any
// that offers no tool) get a fixed answer and use up no step.
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { rawEvent, WIRES } from "./model-wires.mjs";

const turns = (body) => [body.messages ?? body.input ?? body.contents ?? []].flat();
const userTurns = (body) => turns(body).filter((turn) => turn.role === "user");
// With newer models Codex lists its tools in an input item, not at the top level.
const offersTools = (body) => [body, ...turns(body)].some((part) => part.tools?.length);

/** The fixed answer to a side request, or undefined for a request of the agent's loop. */
function sideAnswer(body) {
  const schema = (body.output_config ?? body.text)?.format?.schema;
  if (schema) return JSON.stringify(Object.fromEntries((schema.required ?? []).map((key) => [key, "Mock title"])));
  if (JSON.stringify(userTurns(body).at(-1) ?? "").includes("[SUGGESTION MODE")) return " ";
  if (offersTools(body)) return undefined;
  return JSON.stringify(body.system ?? "").includes("<block>") ? "<block>no</block>" : "ok";
}

function nextStep(steps, body, side) {
  const opening = JSON.stringify(userTurns(body)[0] ?? "");
  let index = steps.findIndex((step) => (side ? step.side : step.when && opening.includes(step.when)));
  if (index < 0 && !side) index = steps.findIndex((step) => !step.when && !step.side);
  return index < 0 ? { text: side ?? "done" } : steps.splice(index, 1)[0];
}

function sendJson(res, status, value, headers) {
  res.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(value));
}

function play(res, wire, request, step) {
  if (step.status) return sendJson(res, step.status, step.body ?? {}, step.headers);
  const { json, body, ending } = wire(request, step);
  if (json) return sendJson(res, 200, json);
  res.writeHead(200, { "content-type": "text/event-stream" });
  if (step.cut === "reset") return res.write(body.join(""), () => res.destroy());
  if (step.cut === "stall") return res.write(body.join(""));
  res.end([...body, ...(step.cut ? [] : step.event ? [rawEvent(step.event)] : ending)].join(""));
}

/** Uses up `steps`, which may grow meanwhile. `heard` gets {path, kind: "main" | "side" | "other", body, headers}. */
export function scriptedServer(steps, heard) {
  async function handle(req, res) {
    const chunks = [];
    for await (const chunk of req) chunks.push(chunk);
    const body = JSON.parse(Buffer.concat(chunks).toString() || "{}");
    const path = req.url.split("?")[0];
    const wire = req.method === "POST" && WIRES[path.split(/[/:]/).pop()];
    const side = wire ? sideAnswer(body) : undefined;
    heard({ path, kind: !wire ? "other" : side ? "side" : "main", body, headers: req.headers });

    if (path.endsWith("/count_tokens")) return sendJson(res, 200, { input_tokens: 10 });
    if (!wire) return sendJson(res, 404, { error: { type: "not_found_error", message: `No mock for ${path}` } });
    const step = nextStep(steps, body, side);
    if (step.delayMs) await sleep(step.delayMs);
    play(res, wire, body, step);
  }
  return createServer((req, res) => {
    handle(req, res).catch((error) =>
      sendJson(res, 400, { error: { type: "invalid_request_error", message: error.message } }),
    );
  });
}
