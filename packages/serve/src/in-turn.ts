import type { IncomingMessage, ServerResponse } from "node:http";
import type { Socket } from "node:net";

type Handler = (request: IncomingMessage, response: ServerResponse) => void;

/**
 * Serves an HTTP/1.1 connection's requests one at a time. Node would start on all that a client sends ahead, hold
 * every response in memory, and never tell those still queued that the connection has closed. No browser sends ahead,
 * so one request may wait, and a second ends the connection.
 */
export function inTurn(handle: Handler): Handler {
  const waiting = new WeakSet<Socket>();
  return (request, response) => {
    const { socket } = request;
    if (response.socket) return handle(request, response);
    if (waiting.has(socket)) return void socket.destroy();
    waiting.add(socket);
    response.once("socket", () => {
      waiting.delete(socket);
      // Node has yet to finish handing the socket over.
      process.nextTick(handle, request, response);
    });
  };
}
