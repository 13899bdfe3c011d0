import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { Project, type RunResult } from '../project.ts';
import type { Case } from './cases.ts';

const DEFAULT_INVENTORY = { inventory: '[web]\na\nb\n[db]\nc\n' };
const SECRET = 'TOPSECRET';

export type Runner = (project: Project, args: string[]) => Promise<RunResult>;

/** Plays a case, and returns its entries of expected.json with everything that the runner printed. */
export async function play(given: Case, runner: Runner): Promise<{ entries: Record<string, unknown>; output: string }> {
  process.umask(0o022);
  const hasInventory = given.files.some(({ path }) => /^inventory(\/|$)/.test(path));
  const project = new Project(hasInventory ? {} : DEFAULT_INVENTORY);
  const folder = realpathSync(project.folder);
  for (const { path, text, executable } of given.files) {
    project.write({ [path]: text });
    if (executable) chmodSync(project.path(path), 0o755);
  }
  const out = join(folder, 'out');
  mkdirSync(out);

  const results: RunResult[] = [];
  for (const flags of given.runs) {
    results.push(await runner(project, ['site.yml', '-i', 'inventory', '-c', 'local', '-e', `out=${out}`, ...flags]));
  }
  const files = Object.fromEntries(listTree(out).map(([path, entry]) => [path, entry.replaceAll(folder, '<case>')]));
  rmSync(dirname(folder), { recursive: true });

  const output = results.map((result) => result.output).join('');
  if (given.expressions) {
    const values = files.values?.replace(/^\d+ /, '').split('\n') ?? [];
    return { entries: Object.fromEntries(given.expressions.map((name, line) => [name, values[line]])), output };
  }
  const runs = results.map(({ exitCode, stdout }) => ({ exit: exitCode, recap: recapLines(stdout) }));
  return { entries: { [given.name]: { runs, files, leaked: output.includes(SECRET) } }, output };
}

function recapLines(stdout: string): Record<string, string> {
  const recap: Record<string, string> = {};
  for (const line of stdout.split('PLAY RECAP').at(1)?.split('\n') ?? []) {
    const [host, colon, ...counts] = line.trim().split(/\s+/);
    if (colon === ':' && counts[0]?.startsWith('ok=')) recap[host] = counts.join(' ');
  }
  return recap;
}

function listTree(folder: string, prefix = ''): [string, string][] {
  return readdirSync(folder)
    .sort()
    .flatMap((name): [string, string][] => {
      const path = join(folder, name);
      const stat = lstatSync(path);
      const mode = (stat.mode & 0o7777).toString(8);
      if (stat.isDirectory()) return [[prefix + name, `folder ${mode}`], ...listTree(path, `${prefix}${name}/`)];
      const entry = stat.isSymbolicLink() ? `link ${readlinkSync(path)}` : `${mode} ${readFileSync(path, 'utf8')}`;
      return [[prefix + name, entry]];
    });
}
