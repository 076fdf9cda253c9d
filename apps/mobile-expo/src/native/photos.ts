import { ImageManipulator, SaveFormat } from "expo-image-manipulator";
import { launchImageLibraryAsync } from "expo-image-picker";
import { fitPhoto, JPEG_QUALITY } from "../composer/photo-size.ts";
import type { PickedPhoto } from "../host.ts";

async function redraw(uri: string): Promise<string> {
  // The picker's own width and height may be missing, or those from before the photo was turned upright.
  const upright = await ImageManipulator.manipulate(uri).renderAsync();
  return fitPhoto(upright, async (size) => {
    const image = await ImageManipulator.manipulate(upright).resize(size).renderAsync();
    const { base64 } = await image.saveAsync({ format: SaveFormat.JPEG, compress: JPEG_QUALITY, base64: true });
    if (!base64) throw new Error("The photo could not be saved.");
    return base64;
  });
}

/** The system's picker, which needs no permission. */
export async function pickPhotos(): Promise<PickedPhoto[]> {
  const { assets } = await launchImageLibraryAsync({ mediaTypes: "images", allowsMultipleSelection: true });
  return (assets ?? []).map((asset) => () => redraw(asset.uri));
}
