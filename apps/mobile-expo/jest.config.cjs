// React Native and Expo ship source, and the rest ship ES modules alone.
const NEEDS_BABEL =
  "react-native|@react-native|expo|@expo|standard-navigation|marked|@noble|refractor|hast|parse-entities|property-information|(comma|space)-separated-tokens|character-|decode-named|is-(alpha|decimal|hexadecimal)";

module.exports = {
  testTimeout: 60_000,
  // One worker for each platform: most of a cold run is Babel.
  maxWorkers: 2,
  projects: ["ios", "android"].map((platform) => ({
    preset: `jest-expo/${platform}`,
    testMatch: ["<rootDir>/test/*.test.{ts,tsx}"],
    transformIgnorePatterns: [`/node_modules/(?!${NEEDS_BABEL})`, "/node_modules/expo-router/build/"],
    // Hundreds of files that need no Babel: Tamagui comes as its own bundle, and the router reads its platform here.
    moduleNameMapper: { "^@tamagui/core$": "@tamagui/core/native-test" },
    setupFiles: ["<rootDir>/test/platform.ts"],
  })),
};
