import { execFile } from 'node:child_process';
import { dirname, join, resolve } from 'node:path';
import { statIfReachable } from '../controller/files.ts';
import type { CommitRecord } from './format.ts';

const STATUS = ['--no-optional-locks', 'status', '--porcelain=v2', '--branch', '--untracked-files=no'];
const TIMEOUT_MS = 5000;

/** Found without git, so that a run outside any repository starts no process. */
async function repositoryOf(path: string): Promise<string | undefined> {
  for (let folder = path; ; folder = dirname(folder)) {
    if (await statIfReachable(join(folder, '.git'))) return folder;
    if (folder === dirname(folder)) return undefined;
  }
}

function statusOf(repository: string): Promise<string> {
  // A git hook that starts a run has variables that point at its own repository.
  const { GIT_DIR, GIT_WORK_TREE, GIT_INDEX_FILE, ...env } = process.env;
  return new Promise((done) => {
    execFile('git', STATUS, { cwd: repository, env, timeout: TIMEOUT_MS }, (_error, stdout) => done(stdout));
  });
}

/** Of the first of these paths that exists and lies in a git repository. */
export async function commitOf(paths: readonly string[]): Promise<CommitRecord | undefined> {
  for (const path of paths.map((each) => resolve(each))) {
    const repository = (await statIfReachable(path)) && (await repositoryOf(path));
    if (!repository) continue;
    const status = await statusOf(repository);
    const [, commit] = /^# branch\.oid ([0-9a-f]+)$/m.exec(status) ?? [];
    const [, branch] = /^# branch\.head (?!\(detached\)$)(.+)$/m.exec(status) ?? [];
    return commit ? { type: 'commit', commit, branch, dirty: /^[^#\n]/m.test(status) } : undefined;
  }
  return undefined;
}
