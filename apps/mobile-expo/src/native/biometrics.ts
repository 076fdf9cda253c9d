import { authenticateAsync, getEnrolledLevelAsync, SecurityLevel } from "expo-local-authentication";
import { AppState } from "react-native";
import type { Biometrics } from "../host.ts";

export const biometrics: Biometrics = {
  async check(promptMessage) {
    try {
      if ((await getEnrolledLevelAsync()) === SecurityLevel.NONE) return "unavailable";
      // The system offers the passcode by itself when a face or a finger fails.
      return (await authenticateAsync({ promptMessage })).success ? "passed" : "failed";
    } catch {
      return "failed";
    }
  },
  isInFront: () => AppState.currentState !== "background" && AppState.currentState !== "inactive",
};
