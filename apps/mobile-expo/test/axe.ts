import axe from "axe-core";

/** Evaluated in a page, this gives its accessibility violations as lines of text. */
export const FIND_VIOLATIONS = `${axe.source};
axe.run().then(({ violations }) => violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => id + ": " + html)))`;
