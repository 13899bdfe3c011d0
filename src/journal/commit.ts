import { execFile } from 'node:child_process';
import { dirname, join, resolve } from 'node:path';
import { statIfReachable } from '../controller/files.ts';
import type { CommitRecord } from './format.ts';

const STATUS = ['--no-optional-locks', 'status', '--porcelain=v2', '--branch', '--untracked-files=normal', '-z'];
/** Untracked files count only where a run looks for content, since logs and reports lie about too. */
const CONTENT = /(^|\/)(host_vars|group_vars|roles|vars|tasks|templates|files)\//;
const TIMEOUT_MS = 5000;

type Warn = (message: string) => void;

/** Found without git, so that a run outside any repository starts no process. */
async function repositoryOf(path: string): Promise<string | undefined> {
  for (let folder = path; ; folder = dirname(folder)) {
    if (await statIfReachable(join(folder, '.git'))) return folder;
    if (folder === dirname(folder)) return undefined;
  }
}

function statusOf(repository: string, warn: Warn): Promise<string> {
  // A git hook that starts a run has variables that point at its own repository.
  const { GIT_DIR, GIT_WORK_TREE, GIT_INDEX_FILE, ...env } = process.env;
  return new Promise((done) => {
    execFile('git', STATUS, { cwd: repository, env, timeout: TIMEOUT_MS }, (error, stdout, stderr) => {
      if (error && stderr && !stdout) warn(`The journal will not name a commit, as git says: ${stderr.split('\n')[0]}`);
      done(stdout);
    });
  });
}

/** Of the first of these paths that exists and lies in a git repository. */
export async function commitOf(paths: readonly string[], warn: Warn): Promise<CommitRecord | undefined> {
  for (const path of paths.map((each) => resolve(each))) {
    const repository = (await statIfReachable(path)) && (await repositoryOf(path));
    if (!repository) continue;
    const entries = (await statusOf(repository, warn)).split('\0').filter(Boolean);
    const field = (name: string): string | undefined =>
      entries.find((entry) => entry.startsWith(`# branch.${name} `))?.split(' ')[2];
    const [commit, branch] = [field('oid'), field('head')];
    if (!commit || commit === '(initial)') return undefined;
    const isUsed = (name: string): boolean =>
      CONTENT.test(name) || paths.some((each) => `${resolve(each)}/`.startsWith(`${resolve(repository, name)}/`));
    const dirty = entries.some((entry) => (entry.startsWith('? ') ? isUsed(entry.slice(2)) : !entry.startsWith('#')));
    return { type: 'commit', commit, branch: branch === '(detached)' ? undefined : branch, dirty };
  }
  return undefined;
}
