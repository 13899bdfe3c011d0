import { existsSync } from 'node:fs';

// A package that was installed from git with install scripts off has no dist/, so its first use builds it.
if (!existsSync(new URL('../../dist/cli.js', import.meta.url))) {
  await import('../build.mjs').catch((error) => {
    const advice = "Run 'deployctl --version' once as the user who installed it.";
    process.stderr.write(`[ERROR]: deployctl could not build itself: ${error.message}\n  ${advice}\n`);
    process.exit(1);
  });
}
