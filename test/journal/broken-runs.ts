// Small plays on two local hosts, a and b, that stop once and are resumed.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { Project } from '../project.ts';

export const RUN = ['run', 'site.yml', '-i', 'a,b,', '-c', 'local'];
export const RESUME = [...RUN, '--resume'];

export const log = (word: string, more = {}) => ({
  name: word,
  shell: `echo ${word} >> log-{{ inventory_hostname }}`,
  ...more,
});
/** Fails on host a until the file `mended` exists. */
export const gate = { name: 'gate', shell: 'test -e mended || test {{ inventory_hostname }} = b' };
export const plays = (...all) => ({
  'site.yml': JSON.stringify(
    all.map((play) => ({ hosts: 'all', gather_facts: false, ...play })),
    null,
    1,
  ),
});
export const site = (tasks, play = {}) => plays({ tasks, ...play });
export const words = (project: Project, host: string) =>
  existsSync(project.path(`log-${host}`)) ? project.read(`log-${host}`).trim().split('\n') : [];

export function journalFiles(project: Project) {
  const folder = join(project.home, '.local/state/deployctl/runs');
  return readdirSync(folder).map((name) => join(folder, name));
}

export function journalText(project: Project) {
  return journalFiles(project)
    .map((file) => readFileSync(file, 'utf8'))
    .join('');
}

export async function failedRun(files, flags = [], command = RUN) {
  const project = new Project(files);
  const { exitCode, output } = await project.deployctl([...command, ...flags]);
  expect(exitCode, output).toBe(2);
  project.write({ mended: '' });
  return project;
}

/** A task creates `kill`, and waits until the controller is dead. */
export const KILL_HERE =
  'test -e mended || { touch kill; for i in $(seq 2400); do test -e mended && exit 1; sleep 0.05; done; }';

export async function killedRun(files) {
  const project = new Project(files);
  const running = project.startDeployctl(RUN);
  await expect.poll(() => existsSync(project.path('kill')), { timeout: 120_000 }).toBe(true);
  running.child.kill('SIGKILL');
  project.write({ mended: '' });
  await running.result;
  return project;
}

export async function resumed(project: Project, ...flags: string[]) {
  const result = await project.deployctl(['run', '--resume', ...flags]);
  expect(result.exitCode, result.output).toBe(0);
  return result;
}

export async function refused(project: Project, reason: string, ...flags: string[]) {
  const { exitCode, stderr, output } = await project.deployctl(['run', '--resume', ...flags]);
  expect([exitCode, stderr], output).toEqual([1, expect.stringContaining(reason)]);
}
