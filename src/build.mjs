// Bundles the source into dist/. The command is program.js with its bytecode, started by cli.js; the library is index.js.
// Each `*.worker.ts` is a program of its own, built to dist/<name>.worker.js.
import { chmodSync, readdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const source = fileURLToPath(new URL('.', import.meta.url));
const outdir = join(source, '..', 'dist');
const workers = readdirSync(source, { recursive: true }).filter((path) => path.endsWith('.worker.ts'));

const common = {
  outdir,
  bundle: true,
  platform: 'node',
  target: 'node20',
  // The same parser as ES modules, without the debugging hook that reads the environment at every token.
  alias: { yaml: fileURLToPath(new URL('browser/index.js', import.meta.resolve('yaml/package.json'))) },
  logLevel: 'warning',
};

/** Leaves out what a client without SFTP never calls. The optional native cipher stays where npm built it. */
const ssh2Client = {
  name: 'ssh2-client',
  setup({ onLoad, onResolve }) {
    const path = 'ssh2/lib/protocol/crypto/build/Release/sshcrypto.node';
    onResolve({ filter: /sshcrypto\.node$/ }, () => ({ path, external: true }));
    onLoad({ filter: /ssh2\/lib\/(server|http-agents|keygen|protocol\/SFTP)\.js$/ }, () => ({
      contents: 'module.exports = {};',
    }));
  },
};

rmSync(outdir, { recursive: true, force: true });
await Promise.all([
  build({
    ...common,
    entryPoints: [{ in: join(source, 'cli/main.ts'), out: 'program' }],
    format: 'cjs',
    // Large and rarely needed, or native.
    external: ['cpu-features', 'semver', 'tar', 'zx'],
    plugins: [ssh2Client],
    minifyWhitespace: true,
    lineLimit: 200,
    // The function that cli/compiled-program.ts calls. It has require(), but no import().
    banner: { js: "(function (module, require, __dirname, moduleUrl) { 'use strict';" },
    footer: { js: '})' },
    define: { 'import.meta.url': 'moduleUrl' },
    supported: { 'dynamic-import': false },
  }),
  build({
    ...common,
    entryPoints: [
      { in: join(source, 'index.ts'), out: 'index' },
      ...workers.map((path) => ({ in: join(source, path), out: basename(path, '.ts') })),
    ],
    splitting: true,
    format: 'esm',
    external: ['ssh2', 'zx'],
    // The bundled CommonJS packages call require() for Node's own modules.
    banner: {
      js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
    },
  }),
]);
await build({
  ...common,
  entryPoints: [
    { in: join(source, 'cli/start.ts'), out: 'cli' },
    { in: join(source, 'cli/compiled-program.ts'), out: 'compiled-program' },
  ],
  format: 'esm',
});
chmodSync(join(outdir, 'cli.js'), 0o755);
await (await import('../dist/compiled-program.js')).writeBytecode();
