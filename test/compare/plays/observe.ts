import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { stringify } from 'yaml';
import { Project, parseRecap } from '../../project.ts';
import type { PlayCase } from './draft.ts';
import { tracesIn } from './traces.ts';

/** What one run did: a line for the exit code, and for each host's recap, traces and files. */
export type Observation = Record<string, string[]>;

export interface Printed {
  readonly exitCode: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

export type Runner = (project: Project, args: string[]) => Promise<Printed>;

const REFUSING_SSH = '#!/bin/sh\necho "ssh: connect to host nowhere port 22: Connection refused" >&2\nexit 255\n';

export function textsOf({ files }: PlayCase): Record<string, string> {
  const options = { lineWidth: 0, aliasDuplicateObjects: false, version: '1.1' } as const;
  return Object.fromEntries(Object.entries(files).map(([path, content]) => [path, stringify(content, options)]));
}

/** A play that edits files is checked first, and played twice. */
function runsOf(given: PlayCase): string[][] {
  return JSON.stringify(given.files).includes('"lineinfile"') ? [['--check', '--diff'], [], []] : [[]];
}

/** Plays the case in a fresh folder. `warnings` is all that went to standard error. */
export async function observe(given: PlayCase, runner: Runner): Promise<{ seen: Observation; warnings: string }> {
  const project = new Project({ ...textsOf(given), ssh: REFUSING_SSH });
  chmodSync(project.path('ssh'), 0o755);
  mkdirSync(project.path('out'));
  const args = ['site.yml', '-i', 'inventory', '-e', `ansible_ssh_executable=${project.path('ssh')}`];
  const seen: Observation = {};
  let warnings = '';
  for (const [index, flags] of runsOf(given).entries()) {
    const { exitCode, stdout, stderr } = await runner(project, [...args, ...given.flags, ...flags]);
    const run = `run ${index + 1}`;
    for (const [host, traces] of Object.entries(tracesIn(stdout))) seen[`${run}, traces of ${host}`] = traces;
    for (const [host, counts] of Object.entries(parseRecap(stdout)))
      seen[`${run}, recap of ${host}`] = [JSON.stringify(counts).replaceAll('"', '')];
    for (const name of readdirSync(project.path('out')))
      seen[`${run}, file ${name}`] = readFileSync(project.path(`out/${name}`), 'utf8').split('\n');
    seen[`${run}, added lines`] = (stdout.match(/^\+[^+].*/gm) ?? []).sort();
    seen[`${run}, exit code`] = [String(exitCode)];
    warnings += stderr;
  }
  rmSync(dirname(project.folder), { recursive: true });
  return { seen, warnings };
}

/** For each thing that differs, its first line that does. */
export function differences(ansible: Observation, ours: Observation): string[] {
  return [...new Set([...Object.keys(ansible), ...Object.keys(ours)])].flatMap((subject) => {
    const [wanted, got] = [ansible[subject] ?? [], ours[subject] ?? []];
    const at = (wanted.length > got.length ? wanted : got).findIndex((_, line) => wanted[line] !== got[line]);
    return at < 0 ? [] : [`${subject}:\n  Ansible    ${wanted[at] ?? 'nothing'}\n  deployctl  ${got[at] ?? 'nothing'}`];
  });
}
