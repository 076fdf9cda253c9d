import * as z from "zod";

const branches = z.array(z.looseObject({ properties: z.record(z.string(), z.unknown()).optional() })).catch([]);

/**
 * Some providers refuse the whole request if one tool's schema is a union at its top, or has no `properties`.
 * The branches' properties are offered together, and the server still checks the call.
 */
export function offeredSchema(schema: { properties?: object; [keyword: string]: unknown }): object {
  const { anyOf, oneOf, allOf, not: _not, enum: _enum, $schema: _dialect, ...rest } = schema;
  const inBranches = [anyOf, oneOf, allOf].flatMap((list) => branches.parse(list)).map(({ properties }) => properties);
  return { ...rest, type: "object", properties: Object.assign({}, ...inBranches, schema.properties) };
}
