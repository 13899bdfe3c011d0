import { randomUUID } from 'node:crypto';
import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/**
 * Writes a private file on the controller, so that a reader never sees half of it and a link at `path` is not followed.
 * `place` puts the finished draft at the path.
 */
export function writeWholeFile(
  path: string,
  content: Buffer | string,
  place: (draft: string, path: string) => void = renameSync,
): void {
  const draft = join(dirname(path), `.${randomUUID()}`);
  try {
    writeFileSync(draft, content, { mode: 0o600, flag: 'wx', flush: true });
    place(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}
