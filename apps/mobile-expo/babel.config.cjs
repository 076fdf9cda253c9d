module.exports = {
  presets: ["babel-preset-expo"],
  plugins: [require.resolve("./terminal-page.cjs")],
  // Metro handles the lazy screens' `import()` itself, and Jest does not.
  env: { test: { plugins: ["@babel/plugin-transform-dynamic-import"] } },
};
