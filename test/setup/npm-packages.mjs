// The first step of `npm start` and `npm test`. Plain JavaScript, because in a fresh clone nothing else can run yet.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

const { dependencies, devDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const names = Object.keys({ ...dependencies, ...devDependencies });

if (!names.every((name) => existsSync(`node_modules/${name}`))) {
  console.log('Installing npm packages: npm ci');
  process.exitCode =
    spawnSync('npm ci --include=dev --no-audit --no-fund', { shell: true, stdio: 'inherit' }).status ?? 1;
}
