// Stands where a relay's TLS ends, and saves each direction of each connection, decrypted, to a file of its own.
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { connect, createServer } from "node:tls";

const [host, relayPort, certFile, keyFile, folder] = process.argv.slice(2);
const [cert, key] = [readFileSync(certFile), readFileSync(keyFile)];
let streams = 0;

function record(from, to) {
  const file = join(folder, String(++streams));
  from.on("data", (bytes) => appendFileSync(file, bytes));
  from.on("error", () => to.destroy()).pipe(to);
}

createServer({ cert, key, noDelay: true }, (near) => {
  const far = connect({ host, port: Number(relayPort), ca: cert }).setNoDelay();
  record(near, far);
  record(far, near);
}).listen(443, host, () => console.log("listening"));
