// Builds dist/: the bundle and its bytecode, cli.js, and <name>.worker.js for each `*.worker.ts`.
// Files are replaced one by one and the manifest last, so builds may overlap, or be killed, while deployctl is in use.
import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import * as esbuild from 'esbuild';
import { bundleFile, bytecodeFile, changeTimes, contentHash, dist, manifestFile, root, writeWhole } from './bundle.cjs';

/** Each half is evaluated only when it is called for. */
const ENTRY = `
export const command = () => import('./cli/main.ts');
export const library = () => import('./index.ts');`;

const COMMAND = "#!/usr/bin/env node\nrequire('../src/launch/bundle.cjs').runCommand();\n";

const common = {
  write: false,
  bundle: true,
  platform: 'node',
  target: 'node20',
  define: { 'import.meta.url': 'moduleUrl' },
  format: 'cjs',
  // Large and rarely needed, or native.
  external: ['cpu-features', 'semver', 'tar', 'zx'],
  // The same parser as ES modules, without the debugging hook that reads the environment at every token.
  alias: { yaml: fileURLToPath(new URL('browser/index.js', import.meta.resolve('yaml/package.json'))) },
  plugins: [{ name: 'ssh2-client', setup: keepSsh2Client }],
  logLevel: 'warning',
};

/** ssh2's optional cipher stays where npm built it. Its server and HTTP agents would load TLS at every start. */
function keepSsh2Client({ onResolve, onLoad }) {
  onLoad({ filter: /ssh2[\\/]lib[\\/](http-agents|keygen|server)\.js$/ }, () => ({ contents: '' }));
  // ChaCha20 is never offered, and its WebAssembly takes 16 MiB, which sets off a full garbage collection.
  const contents = 'module.exports = () => ({ _malloc() {}, cwrap() {} });';
  onLoad({ filter: /ssh2[\\/].*poly1305\.js$/ }, () => ({ contents }));
  const path = 'ssh2/lib/protocol/crypto/build/Release/sshcrypto.node';
  onResolve({ filter: /sshcrypto\.node$/ }, () => ({ path, external: true }));
}

async function bundle() {
  const { outputFiles } = await esbuild.build({
    ...common,
    stdin: { contents: ENTRY, resolveDir: join(root, 'src') },
    minifyWhitespace: true,
    lineLimit: 200,
    // The function that bundle.cjs calls. It has require(), but no import().
    banner: { js: "(function (module, require, __dirname, moduleUrl) { 'use strict';" },
    footer: { js: '})' },
    supported: { 'dynamic-import': false },
  });
  return outputFiles[0].text;
}

async function workers(files) {
  const { outputFiles } = await esbuild.build({
    ...common,
    entryPoints: files.map((file) => ({ in: join(root, file), out: basename(file, '.ts') })),
    outdir: dist,
    banner: { js: "'use strict'; const moduleUrl = require('node:url').pathToFileURL(__filename).href;" },
  });
  return outputFiles.map(({ path, contents }) => [path, contents]);
}

function bytecodeOf(source) {
  // Otherwise only the outermost function is compiled. The flags are stored too, and must be the usual ones by then.
  setFlagsFromString('--no-lazy');
  const script = new Script(source, { filename: bundleFile });
  setFlagsFromString('--lazy');
  return script.createCachedData();
}

export async function build() {
  const sources = readdirSync(join(root, 'src'), { recursive: true }).filter((path) =>
    /^(?!.*\/\.)\w.*\.(ts|[cm]js|json)$/.test(path),
  );
  // npm rewrites its record of node_modules whenever it changes a package that may be bundled.
  const installed = ['node_modules/.package-lock.json'].filter((file) => existsSync(join(root, file)));
  const files = ['package.json', ...installed, ...sources.sort().map((path) => `src/${path}`)];
  // Taken first, so that an edit during the build leads to another.
  const manifest = { files, times: changeTimes(files), hash: contentHash(files) };
  const [source, programs] = await Promise.all([
    bundle(),
    workers(files.filter((file) => file.endsWith('.worker.ts'))),
  ]);
  const outputs = new Map([[bundleFile, source], [bytecodeFile(source), bytecodeOf(source)], ...programs]);
  outputs.set(join(dist, 'package.json'), '{ "type": "commonjs" }\n').set(join(dist, 'cli.js'), COMMAND);

  mkdirSync(dist, { recursive: true });
  rmSync(manifestFile, { force: true });
  for (const [file, content] of outputs) writeWhole(file, content, content === COMMAND ? 0o755 : 0o644);
  // Another build's temporary files and manifest are its own.
  for (const name of readdirSync(dist).filter((name) => /\.(js|bytecode)$/.test(name))) {
    if (!outputs.has(join(dist, name))) rmSync(join(dist, name), { force: true });
  }
  writeWhole(manifestFile, JSON.stringify(manifest), 0o644);
}
