import { View } from "@tamagui/core";
import { CameraView, useCameraPermissions } from "expo-camera";
import { type ReactNode, useRef } from "react";
import { Linking } from "react-native";
import type { ScannerProps } from "../host.ts";
import { Button } from "../ui/button.tsx";
import { Warning } from "../ui/message.tsx";

export function Scanner({ onScan }: ScannerProps): ReactNode {
  const [permission] = useCameraPermissions({ request: true });
  // The camera reports a code on every frame, and an offer works once.
  const scanned = useRef(false);
  if (permission?.status === "denied") {
    return (
      <>
        <Warning role="alert">
          Code Compa may not use the camera. Allow it in the phone’s settings, or paste the link.
        </Warning>
        <Button label="Open the phone’s settings" onPress={() => void Linking.openSettings()} />
      </>
    );
  }
  return (
    <View height="$scanner" borderRadius="$xl" overflow="hidden" backgroundColor="$control">
      {permission?.granted && (
        <CameraView
          aria-label="Camera. Point it at the QR code"
          style={{ flex: 1 }}
          barcodeScannerSettings={{ barcodeTypes: ["qr"] }}
          onBarcodeScanned={({ data }) => {
            if (scanned.current) return;
            scanned.current = true;
            onScan(data);
          }}
        />
      )}
    </View>
  );
}
