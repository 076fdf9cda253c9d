import { Platform } from "react-native";

// Metro would have written this into Expo Router's code.
Object.assign(process.env, { EXPO_OS: Platform.OS });
