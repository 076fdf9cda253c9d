// The library ships no types, and the published ones are for an older release.
declare module "web-push" {
  export function generateVAPIDKeys(): { publicKey: string; privateKey: string };
  export function encrypt(p256dh: string, auth: string, payload: string, encoding: "aes128gcm"): { cipherText: Buffer };
  export function getVapidHeaders(
    audience: string,
    subject: string,
    publicKey: string,
    privateKey: string,
    encoding: "aes128gcm",
  ): { Authorization: string };
}
