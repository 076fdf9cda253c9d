module.exports = {
  presets: ["babel-preset-expo"],
  // Metro handles the lazy screens' `import()` itself, and Jest does not.
  env: { test: { plugins: ["@babel/plugin-transform-dynamic-import"] } },
};
