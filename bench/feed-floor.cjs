// The least that Node could do for the feed: bare node:http, writing each line of the same agent to the client.
const { spawn } = require("node:child_process");
const { createServer } = require("node:http");
const { createInterface } = require("node:readline");

const agent = spawn(process.execPath, [require.resolve("./feed-agent.cjs")], { stdio: ["pipe", "pipe", "inherit"] });
let client;

createInterface(agent.stdout).on("line", (line) => {
  if (line.includes("stopReason")) return void client.end();
  client.write(`${line}\n`);
  // node:http corks the socket until the next tick, which would join all the lines of one read into one write.
  client.socket.uncork();
});

const server = createServer((request, response) => {
  client = response;
  request.pipe(agent.stdin, { end: false });
}).listen(0, "127.0.0.1", () => console.log(server.address().port));
