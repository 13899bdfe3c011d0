#!/usr/bin/env node
import { loadProgram } from './compiled-program.ts';

/** How much bytecode a function runs between two looks at whether to optimise it. Node 20 has 66 KiB. */
const INTERRUPT_BUDGET = 1_000_000;

// Most runs end before optimising their lukewarm code could pay. Later versions of V8 have no such flag. It is set once
// start-up is over, because Node's own modules lose their compiled form when a flag changes.
if (process.versions.v8.startsWith('11.3.')) {
  setImmediate(async () => (await import('node:v8')).setFlagsFromString(`--interrupt-budget=${INTERRUPT_BUDGET}`));
}

await loadProgram().finished;
