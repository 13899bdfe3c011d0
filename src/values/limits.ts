/** How deep lists and mappings may nest in YAML and JSON. */
export const MAX_NESTING = 200;

/** How many values the aliases of one YAML document may stand for, all together. */
export const MAX_ALIASED_VALUES = 1_000_000;

/** How many keys, values, marks, gaps and line ends one YAML text may have. Reading it takes some 270 bytes for each. */
export const MAX_YAML_TOKENS = 5_000_000;

/** How many values a JSON file of the user's may have, each of which keeps its position. */
export const MAX_JSON_VALUES = 3_000_000;

/** How many items or characters one operation may make out of a number, such as a width or a count. */
export const MAX_GENERATED_SIZE = 10_000_000;
