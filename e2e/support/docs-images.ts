// The pictures in docs/images, which `npm run screenshots` has the tests write.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import UPNG from "upng-js";

export const IMAGES = join(import.meta.dirname, "../../docs/images");
export const WRITING = process.env.WRITE_SCREENSHOTS === "1";
const COLOURS = 256;

export async function writeImage(page, name) {
  if (!WRITING) return;
  const image = UPNG.decode(await page.screenshot());
  const smaller = UPNG.encode(UPNG.toRGBA8(image), image.width, image.height, COLOURS);
  writeFileSync(join(IMAGES, `${name}.png`), Buffer.from(smaller));
}
