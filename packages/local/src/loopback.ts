/** Whether a name or an address, as a socket or a URL writes it, stays on this computer. */
export function isLoopback(host: string): boolean {
  return /^(127(\.\d+){3}|::1|\[::1\]|localhost)$/.test(host);
}
