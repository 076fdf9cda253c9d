// The least that Node could do for the bridge's work: bare node:http, and one fsync for each thing that must last.
const { createServer } = require("node:http");
const { fsyncSync, openSync, writeSync } = require("node:fs");

const [socketPath, journalPath] = process.argv.slice(2);
let journal;
let feed;
let asker;

function store(body) {
  journal ??= openSync(journalPath, "a");
  writeSync(journal, body);
  fsyncSync(journal);
}

const ROUTES = {
  "/status": (_body, response) => response.end("{}"),
  "/feed": (_body, response) => {
    feed = response;
    response.flushHeaders();
  },
  "/ask": (body, response) => {
    store(body);
    asker = response;
    feed.write(body);
  },
  "/answer": (body, response) => {
    store(body);
    asker.end(body);
    response.end();
  },
};

function serve(request, response) {
  const chunks = [];
  request.on("data", (chunk) => chunks.push(chunk));
  request.on("end", () => ROUTES[request.url](Buffer.concat(chunks), response));
}

createServer(serve).listen(socketPath);
const tcp = createServer(serve).listen(0, "127.0.0.1", () => console.log(tcp.address().port));
