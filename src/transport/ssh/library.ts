import { createRequire } from 'node:module';
import type * as Ssh2 from 'ssh2';

let library: typeof Ssh2 | undefined;

/** Loads ssh2 on first use, which lets its 50 ms overlap with `ssh -G`. */
export function ssh2(): typeof Ssh2 {
  library ??= createRequire(import.meta.url)('ssh2') as typeof Ssh2;
  return library;
}
