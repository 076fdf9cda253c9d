// The system calls that a sandboxed command is refused on Linux, as the classic BPF program that bubblewrap loads.
// A read-only mount does not stop a connection to a Unix socket, such as the bridge's, Docker's or ssh-agent's.

interface Calls {
  /** AUDIT_ARCH_*. Another architecture's calls have other numbers, so all of them are refused. */
  architecture: number;
  socket: number;
  socketpair: number;
  /** add_key, request_key and keyctl, which reach the kernel's keyrings. */
  keyrings: number[];
}

const CALLS: Partial<Record<NodeJS.Architecture, Calls>> = {
  x64: { architecture: 0xc000003e, socket: 41, socketpair: 53, keyrings: [248, 249, 250] },
  arm64: { architecture: 0xc00000b7, socket: 198, socketpair: 199, keyrings: [217, 218, 219] },
};
/** io_uring can open a socket with no system call. */
const IO_URING_SETUP = 425;
const FIRST_X32_CALL = 0x40000000;
/** AF_INET, AF_INET6 and AF_NETLINK, all of which end at the network namespace. */
const FAMILIES = [2, 10, 16];
const AF_UNIX = 1;
/** SOCK_STREAM and SOCK_SEQPACKET. A pair of datagram sockets could send to any other. */
const PAIR_TYPES = [1, 5];
const TYPE_MASK = 0xf;
/** In `struct seccomp_data`. */
const OFFSET = { call: 0, architecture: 4, firstArgument: 16, secondArgument: 24 };

type Instruction = [code: number, skipIfTrue: number, skipIfFalse: number, value: number];

const ALLOW: Instruction = [0x06, 0, 0, 0x7fff0000];
/** With EPERM. */
const REFUSE: Instruction = [0x06, 0, 0, 0x00050001];
const load = (offset: number): Instruction => [0x20, 0, 0, offset];
const mask = (bits: number): Instruction => [0x54, 0, 0, bits];
const ifIs = (value: number, ...then: Instruction[]): Instruction[] => [[0x15, 0, then.length, value], ...then];
const ifAtLeast = (value: number, then: Instruction): Instruction[] => [[0x35, 0, 1, value], then];
const allowOnly = (values: number[]): Instruction[] => [...values.flatMap((value) => ifIs(value, ALLOW)), REFUSE];

/** Undefined for a processor whose calls are not listed. `isFenced` says that Landlock guards the Unix sockets. */
export function seccompFilter(processor: NodeJS.Architecture, isFenced: boolean): Buffer | undefined {
  const calls = CALLS[processor];
  if (!calls) return undefined;
  const byCall = [
    load(OFFSET.call),
    ...ifAtLeast(FIRST_X32_CALL, REFUSE),
    ...[IO_URING_SETUP, ...calls.keyrings].flatMap((call) => ifIs(call, REFUSE)),
    ...ifIs(calls.socket, load(OFFSET.firstArgument), ...allowOnly(isFenced ? [AF_UNIX, ...FAMILIES] : FAMILIES)),
    ...ifIs(calls.socketpair, load(OFFSET.secondArgument), mask(TYPE_MASK), ...allowOnly(PAIR_TYPES)),
    ALLOW,
  ];
  const program = [load(OFFSET.architecture), ...ifIs(calls.architecture, ...byCall), REFUSE];
  const bytes = Buffer.alloc(8 * program.length);
  for (const [at, [code, skipIfTrue, skipIfFalse, value]] of program.entries()) {
    bytes.writeUInt16LE(code, 8 * at);
    bytes.set([skipIfTrue, skipIfFalse], 8 * at + 2);
    bytes.writeUInt32LE(value, 8 * at + 4);
  }
  return bytes;
}
