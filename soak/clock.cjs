// Linux has no namespace for the wall clock, so a process that loads this adds the milliseconds in a file to its own.
const { readFileSync } = require("node:fs");
const { join } = require("node:path");

const file = join(process.env.HOME, "clock-offset");
const real = Date.now;
Date.now = () => real() + Number(readFileSync(file, "utf8"));
