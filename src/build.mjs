// Bundles the source into dist/. Each `*.worker.ts` is a program of its own, built to dist/<name>.worker.js.
import { chmodSync, readdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const source = fileURLToPath(new URL('.', import.meta.url));
const outdir = join(source, '..', 'dist');
const workers = readdirSync(source, { recursive: true }).filter((path) => path.endsWith('.worker.ts'));

rmSync(outdir, { recursive: true, force: true });
await build({
  entryPoints: [
    { in: join(source, 'cli/main.ts'), out: 'cli' },
    { in: join(source, 'index.ts'), out: 'index' },
    ...workers.map((path) => ({ in: join(source, path), out: basename(path, '.ts') })),
  ],
  outdir,
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  // The same parser as ES modules, without the debugging hook that reads the environment at every token.
  alias: { yaml: fileURLToPath(new URL('browser/index.js', import.meta.resolve('yaml/package.json'))) },
  external: ['ssh2', 'zx'],
  // The bundled CommonJS packages call require() for Node's own modules.
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
  logLevel: 'warning',
});
chmodSync(join(outdir, 'cli.js'), 0o755);
