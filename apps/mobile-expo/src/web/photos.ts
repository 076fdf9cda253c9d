import { fitPhoto, JPEG_QUALITY } from "../composer/photo-size.ts";
import type { PickedPhoto } from "../host.ts";

async function redraw(file: File): Promise<string> {
  // It is turned upright here, as its EXIF says.
  const bitmap = await createImageBitmap(file);
  return fitPhoto(bitmap, async (size) => {
    const canvas = Object.assign(document.createElement("canvas"), size);
    const context = canvas.getContext("2d");
    if (!context) throw new Error("This browser cannot draw.");
    // A JPEG has no transparency.
    context.fillStyle = "white";
    context.fillRect(0, 0, size.width, size.height);
    context.imageSmoothingQuality = "high";
    context.drawImage(bitmap, 0, 0, size.width, size.height);
    return canvas.toDataURL("image/jpeg", JPEG_QUALITY).replace(/^.*?,/, "");
  }).finally(() => bitmap.close());
}

export function photosOf(files: Iterable<File>): PickedPhoto[] {
  return [...files].map((file) => () => redraw(file));
}

/** A file input also offers the camera, and unlike the camera's own API it works on a plain-HTTP page. */
export function pickPhotos(): Promise<PickedPhoto[]> {
  const input = Object.assign(document.createElement("input"), {
    type: "file",
    accept: "image/*",
    multiple: true,
    hidden: true,
  });
  // Safari may drop the events of one that is not in the page.
  document.body.append(input);
  return new Promise((resolve) => {
    input.onchange = input.oncancel = () => {
      input.remove();
      resolve(photosOf(input.files ?? []));
    };
    input.click();
  });
}
