import { fromBinary, toBinary } from "@bufbuild/protobuf";
import { MAX_MESSAGE_BYTES } from "@compa/local/limits";
import { type Packet, PacketSchema } from "@compa/proto/tunnel";
import { Code, ConnectError } from "@connectrpc/connect";

export function encodePacket(call: number, kind: Packet["kind"]): Uint8Array {
  return toBinary(PacketSchema, { $typeName: "codecompa.v1.Packet", call, kind });
}

export function decodePacket(bytes: Uint8Array): Packet {
  return fromBinary(PacketSchema, bytes);
}

/** Fails one call, where sending the message would make the peer end the whole link. */
export function withinLimit(message: Uint8Array): Uint8Array {
  if (message.length <= MAX_MESSAGE_BYTES) return message;
  throw new ConnectError(
    "That is over the limit of 16 MiB for one message. Use something smaller.",
    Code.ResourceExhausted,
  );
}
