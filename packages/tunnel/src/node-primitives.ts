import {
  createCipheriv,
  createDecipheriv,
  createHash,
  createHmac,
  createPrivateKey,
  createPublicKey,
  diffieHellman,
} from "node:crypto";
import { KEY_BYTES, type Primitives, TAG_BYTES } from "./primitives.ts";

// Node takes no raw X25519 keys. These are the DER headers of RFC 8410, which the 32 bytes follow.
const SECRET_KEY_HEADER = Buffer.from("302e020100300506032b656e04220420", "hex");
const PUBLIC_KEY_HEADER = Buffer.from("302a300506032b656e032100", "hex");
const AEAD_OPTIONS = { authTagLength: TAG_BYTES };

export const nodePrimitives: Primitives = {
  keyPair(secretKey) {
    const key = Buffer.concat([SECRET_KEY_HEADER, secretKey]);
    const privateKey = createPrivateKey({ key, format: "der", type: "pkcs8" });
    return {
      publicKey: createPublicKey(privateKey).export({ format: "der", type: "spki" }).subarray(-KEY_BYTES),
      agree(remoteKey) {
        const remote = Buffer.concat([PUBLIC_KEY_HEADER, remoteKey]);
        return diffieHellman({ privateKey, publicKey: createPublicKey({ key: remote, format: "der", type: "spki" }) });
      },
    };
  },
  hash: (data) => createHash("sha256").update(data).digest(),
  hmac: (key, data) => createHmac("sha256", key).update(data).digest(),
  seal(key, nonce, associated, plain) {
    const cipher = createCipheriv("chacha20-poly1305", key, nonce, AEAD_OPTIONS);
    if (associated.length > 0) cipher.setAAD(associated, { plaintextLength: plain.length });
    return Buffer.concat([cipher.update(plain), cipher.final(), cipher.getAuthTag()]);
  },
  open(key, nonce, associated, sealed) {
    const body = sealed.subarray(0, -TAG_BYTES);
    const decipher = createDecipheriv("chacha20-poly1305", key, nonce, AEAD_OPTIONS);
    decipher.setAuthTag(sealed.subarray(-TAG_BYTES));
    if (associated.length > 0) decipher.setAAD(associated, { plaintextLength: body.length });
    const plain = decipher.update(body);
    decipher.final();
    return plain;
  },
};
