// Loads dist/deployctl.js, which holds the command and the library, after building it if it is not of today's source.
// It is CommonJS because starting Node's loader of ES modules costs more than all the checks here.
const { createHash, randomUUID } = require('node:crypto');
const { existsSync, readFileSync, renameSync, statSync, writeFileSync } = require('node:fs');
const { createRequire } = require('node:module');
const { join } = require('node:path');
const { pathToFileURL } = require('node:url');
const { Script } = require('node:vm');

/** How much bytecode a function runs between two looks at whether to optimise it. Node 20 has 66 KiB. */
const INTERRUPT_BUDGET = 1_000_000;
const START_UP_MS = 120;
const UNFINISHED = 13;

const root = join(__dirname, '../../');
const dist = join(root, 'dist');
const bundleFile = join(dist, 'deployctl.js');
/** Says which source dist/ was built from. It is there only while dist/ is whole. */
const manifestFile = join(dist, 'manifest.json');

/** No edit keeps a file's change time, so equal times spare reading the files. */
function changeTimes(files) {
  return files.map((file) => statSync(root + file).ctimeMs).join();
}

function contentHash(files) {
  const hash = createHash('sha256');
  for (const file of files) hash.update(readFileSync(root + file)).update('\0');
  return hash.digest('hex');
}

/** Whoever reads the file meanwhile gets all of the old one or all of the new. */
function writeWhole(file, content, mode) {
  const temporary = `${file}.${randomUUID()}.tmp`;
  writeFileSync(temporary, content, { mode });
  renameSync(temporary, file);
}

/** Node 20 has no compile cache. V8 tells neither two sources of one length apart, nor two releases of Node. */
function bytecodeFile(source) {
  const key = createHash('sha256').update(`${process.version} ${process.platform} ${process.arch}`).update(source);
  return join(dist, `${key.digest('hex')}.bytecode`);
}

function isCurrent() {
  let isSame = false;
  try {
    const manifest = JSON.parse(readFileSync(manifestFile, 'utf8'));
    const times = changeTimes(manifest.files);
    if (times === manifest.times) return true;
    isSame = contentHash(manifest.files) === manifest.hash;
    if (isSame) writeWhole(manifestFile, JSON.stringify({ ...manifest, times }));
  } catch {
    // A missing file means another source. A manifest that cannot be written only costs time.
  }
  return isSame;
}

async function loadBundle() {
  if (!existsSync(bundleFile) || !isCurrent()) {
    await import('./build.mjs')
      .then(({ build }) => build())
      .catch((cause) => {
        const advice = "Run 'deployctl --version' once as the user who installed it.";
        throw new Error(`deployctl could not build itself: ${cause.message}\n  ${advice}`, { cause });
      });
  }
  const source = readFileSync(bundleFile);
  const bytecode = bytecodeFile(source);
  const cachedData = existsSync(bytecode) ? readFileSync(bytecode) : undefined;
  const body = new Script(source.toString(), { filename: bundleFile, cachedData }).runInThisContext();
  const bundle = { exports: {} };
  body(bundle, createRequire(bundleFile), dist, pathToFileURL(bundleFile).href);
  return bundle.exports;
}

async function runCommand() {
  const bundle = await loadBundle().catch((error) => {
    process.stderr.write(`[ERROR]: ${error.message}\n`);
    process.exit(1);
  });
  // Most runs end before optimising their lukewarm code could pay. Later versions of V8 have no such flag. It is set
  // once start-up is over, because Node's own modules lose their compiled form when a flag changes.
  if (process.versions.v8.startsWith('11.3.')) {
    const setBudget = () => require('node:v8').setFlagsFromString(`--interrupt-budget=${INTERRUPT_BUDGET}`);
    setTimeout(setBudget, START_UP_MS).unref();
  }
  // As with a top-level await: a command that is left waiting for nothing must not end as a success.
  const unfinished = () => {
    process.exitCode ??= UNFINISHED;
  };
  process.once('beforeExit', unfinished);
  await (await bundle.command()).finished;
  process.off('beforeExit', unfinished);
}

module.exports = { root, dist, bundleFile, manifestFile, changeTimes, contentHash, writeWhole, bytecodeFile, loadBundle, runCommand };
