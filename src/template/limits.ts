/** How deep brackets and tags may nest in one template. */
export const MAX_SYNTAX_DEPTH = 100;

/** How deep variables, macros, includes and recursive loops may call one another. */
export const MAX_CALL_DEPTH = 200;

/** How many numbers of a `range` or `sequence` may be visited. */
export const MAX_RANGE_SIZE = 1_000_000;

/** How many passes all the loops of one template may make together. */
export const MAX_LOOP_PASSES = 20_000_000;

/** How many characters a template may produce, and how many bytes a lookup may read from a program or URL. */
export const MAX_OUTPUT_SIZE = 64 * 1024 * 1024;

/** How many bits the result of `**` or `*` may have. */
export const MAX_INTEGER_BITS = 1_000_000;
