import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { pageFile, roleNames, rolePage } from './pages.ts';

for (const role of roleNames()) {
  mkdirSync(dirname(pageFile(role)), { recursive: true });
  writeFileSync(pageFile(role), rolePage(role));
}
