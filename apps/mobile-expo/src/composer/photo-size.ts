/** Models scale a larger picture down themselves. */
const LONGEST_SIDE = 1568;
/** Eight such photos, in a draft and in the outbox, fit in a browser's storage. */
const MOST_CHARACTERS = 400_000;
const SHRINK = 0.8;

export const JPEG_QUALITY = 0.8;

export interface Size {
  width: number;
  height: number;
}

/** Has `draw` make the photo anew, as a JPEG in base64, ever smaller until it fits. Only its pixels are kept. */
export async function fitPhoto({ width, height }: Size, draw: (size: Size) => Promise<string>): Promise<string> {
  for (let scale = Math.min(1, LONGEST_SIDE / Math.max(width, height)); ; scale *= SHRINK) {
    const photo = await draw({ width: Math.ceil(width * scale), height: Math.ceil(height * scale) });
    if (photo.length <= MOST_CHARACTERS) return photo;
  }
}
