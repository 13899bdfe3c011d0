// The command is built into one function in one file, so that V8 can be handed its bytecode: Node 20 keeps no such cache by itself.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Script } from 'node:vm';
import { packageRoot } from '../package-root.ts';

type Program = typeof import('./main.ts');

const FOLDER = join(packageRoot, 'dist');
const PROGRAM = join(FOLDER, 'program.js');
/** V8's own check cannot tell two releases of Node apart. Under another Node, the source is compiled as usual. */
const BYTECODE = join(FOLDER, `program-${process.version}-${process.platform}-${process.arch}.bytecode`);

function compile(cachedData?: Buffer): Script {
  return new Script(readFileSync(PROGRAM, 'utf8'), { filename: PROGRAM, cachedData });
}

export function loadProgram(): Program {
  const module = { exports: {} };
  const body = compile(existsSync(BYTECODE) ? readFileSync(BYTECODE) : undefined).runInThisContext();
  body(module, createRequire(PROGRAM), FOLDER, pathToFileURL(PROGRAM).href);
  return module.exports as Program;
}

export async function writeBytecode(): Promise<void> {
  const { setFlagsFromString } = await import('node:v8');
  // Otherwise only the outermost function is compiled. The flags are stored too, and must be the usual ones by then.
  setFlagsFromString('--no-lazy');
  const script = compile();
  setFlagsFromString('--lazy');
  writeFileSync(BYTECODE, script.createCachedData());
}
