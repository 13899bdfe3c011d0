import { createRequire } from 'node:module';
import { dirname, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { compileFunction } from 'node:vm';
import type { BuildFailure } from 'esbuild';
import { readControllerFile } from '../../controller/files.ts';
import { messageOf, ParseError } from '../../errors.ts';
import * as definitions from './define.ts';

/** A script that starts with `#!` is a program for the host, as in Ansible. */
export async function isExtension(path: string): Promise<boolean> {
  return /(?<!\.d|\.test)\.[cm]?[jt]s$/.test(path) && !(await readControllerFile(path)).toString().startsWith('#!');
}

async function compile(path: string): Promise<string> {
  const esbuild: typeof import('esbuild') = createRequire(import.meta.url)('esbuild');
  const { outputFiles } = await esbuild.build({
    entryPoints: [path],
    bundle: true,
    packages: 'external',
    platform: 'node',
    format: 'cjs',
    target: 'node20',
    define: { 'import.meta.url': JSON.stringify(pathToFileURL(path).href) },
    write: false,
    logLevel: 'silent',
  });
  return outputFiles[0]?.text ?? '';
}

/** The default export of a user's TypeScript or JavaScript file. It can import `deployctl` without installing it. */
export async function loadExtension(path: string): Promise<unknown> {
  const module: { exports: { default?: unknown } } = { exports: {} };
  const requireNearby = createRequire(path);
  const require = (name: string): unknown => (name === 'deployctl' ? definitions : requireNearby(name));
  try {
    const body = compileFunction(await compile(path), ['module', 'exports', 'require', '__dirname'], {
      filename: path,
    });
    body(module, module.exports, require, dirname(path));
  } catch (error) {
    const [first] = (error as Partial<BuildFailure>).errors ?? [];
    const { file = path, line = 1, column = 0 } = first?.location ?? {};
    const reason = first?.text ?? messageOf(error).split('\n')[0];
    throw new ParseError(`${path} cannot be loaded: ${reason}`, {
      position: { file: resolve(file), line, column: column + 1 },
    });
  }
  return module.exports.default ?? module.exports;
}
