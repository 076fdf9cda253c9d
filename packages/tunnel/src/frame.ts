import { TAG_BYTES } from "./primitives.ts";

export const MAX_RECORD_BYTES = 32 * 1024;
export const PIECE_HEADER_BYTES = 3;

const FRAME_HEADER_BYTES = 5;
const LAST_PIECE = 0x80;

/** What a frame has left for its pieces and their headers. */
export const FRAME_ROOM = MAX_RECORD_BYTES - TAG_BYTES - FRAME_HEADER_BYTES;

/** A packet, or a part of one. */
export interface Piece {
  lane: number;
  last: boolean;
  bytes: Uint8Array;
}

export interface Frame {
  /** Asks for a frame in return. */
  ping: boolean;
  /** The weight of the pieces received since the sender's previous frame. */
  credit: number;
  pieces: Piece[];
}

/** What pieces take up in a frame, and in the peer's window. */
export function weigh(pieces: readonly Piece[]): number {
  return pieces.reduce((weight, piece) => weight + PIECE_HEADER_BYTES + piece.bytes.length, 0);
}

export function encodeFrame({ ping, credit, pieces }: Frame): Uint8Array {
  const plain = new Uint8Array(FRAME_HEADER_BYTES + weigh(pieces));
  const view = new DataView(plain.buffer);
  view.setUint8(0, ping ? 1 : 0);
  view.setUint32(1, credit);
  let offset = FRAME_HEADER_BYTES;
  for (const { lane, last, bytes } of pieces) {
    view.setUint8(offset, last ? lane | LAST_PIECE : lane);
    view.setUint16(offset + 1, bytes.length);
    plain.set(bytes, offset + PIECE_HEADER_BYTES);
    offset += PIECE_HEADER_BYTES + bytes.length;
  }
  return plain;
}

/** Throws a RangeError if the frame is cut short. */
export function decodeFrame(plain: Uint8Array): Frame {
  const view = new DataView(plain.buffer, plain.byteOffset, plain.length);
  const frame: Frame = { ping: view.getUint8(0) === 1, credit: view.getUint32(1), pieces: [] };
  for (let offset = FRAME_HEADER_BYTES; offset < plain.length; ) {
    const tag = view.getUint8(offset);
    const start = offset + PIECE_HEADER_BYTES;
    offset = start + view.getUint16(offset + 1);
    if (offset > plain.length) throw new RangeError("A piece runs past the end of its frame.");
    frame.pieces.push({ lane: tag & ~LAST_PIECE, last: tag >= LAST_PIECE, bytes: plain.subarray(start, offset) });
  }
  return frame;
}
