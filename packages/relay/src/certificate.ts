import { readFileSync } from "node:fs";
import { createSecureContext } from "node:tls";
import { messageOf } from "@compa/local/errors";
import type { Log } from "./log.ts";

const CHECK_EVERY_MS = 2000;

export interface CertificateFiles {
  cert: string;
  key: string;
}

/** The text of both files. */
type Pem = CertificateFiles;

/** A certificate and its key, which follow their files. */
export class Certificate {
  readonly #files: CertificateFiles;
  #pem: Pem;

  constructor(files: CertificateFiles) {
    this.#files = files;
    try {
      this.#pem = this.#read();
      createSecureContext(this.#pem);
    } catch (error) {
      throw new Error(
        `Cannot use the certificate (${messageOf(error)}). Give --tls-cert a PEM chain, and --tls-key its key.`,
      );
    }
  }

  get pem(): Pem {
    return this.#pem;
  }

  /** By reading, since renewals swap links and whole folders, which a watch on a file would miss. */
  follow(use: (pem: Pem) => void, log: Log, stopped: AbortSignal): void {
    const timer = setInterval(() => {
      try {
        const pem = this.#read();
        if (pem.cert === this.#pem.cert && pem.key === this.#pem.key) return;
        createSecureContext(pem);
        use(pem);
        this.#pem = pem;
        log.info("Took up the renewed certificate.");
      } catch (error) {
        log.warn("The certificate's files cannot be used just now, so the last good ones stay.", error);
      }
    }, CHECK_EVERY_MS);
    stopped.addEventListener("abort", () => clearInterval(timer));
  }

  #read(): Pem {
    const pem = { cert: readFileSync(this.#files.cert, "utf8"), key: readFileSync(this.#files.key, "utf8") };
    // Node would take an empty one as "none", and then fail every handshake.
    if (!pem.cert || !pem.key) throw new Error("a file is empty");
    return pem;
  }
}
