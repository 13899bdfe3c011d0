/** How deep lists and mappings may nest in YAML and JSON. */
export const MAX_NESTING = 200;

/** How many values the aliases of one YAML document may stand for, all together. */
export const MAX_ALIASED_VALUES = 1_000_000;

/** How many items or characters one operation may make out of a number, such as a width or a count. */
export const MAX_GENERATED_SIZE = 10_000_000;
