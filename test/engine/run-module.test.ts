import { existsSync } from 'node:fs';
import { afterEach, expect, test, vi } from 'vitest';
import { openRun } from '../../src/cli/open-run.ts';
import type { TaskMode } from '../../src/engine/mode.ts';
import type { TaskOnHost } from '../../src/engine/module-context.ts';
import type { Outcome } from '../../src/engine/outcome.ts';
import { PlayBatch } from '../../src/engine/play-batch.ts';
import { playOptions } from '../../src/engine/play-options.ts';
import { loadPlaybooks } from '../../src/engine/preflight.ts';
import { runModule } from '../../src/engine/run-module.ts';
import { Secrets } from '../../src/engine/secrets.ts';
import { JournalKeeper } from '../../src/journal/keeper.ts';
import { findJournal } from '../../src/journal/store.ts';
import { dictFromPlain } from '../../src/values/plain.ts';
import { Project } from '../project.ts';

afterEach(() => vi.unstubAllEnvs());

/** Does what an action plugin would: runs `copy` on behalf of a task that names another module. */
async function copyAsPlugin(mode: TaskMode, content: string) {
  const project = new Project({ 'site.yml': '[{hosts: localhost, tasks: [{name: Plugin, ping: , diff: true}]}]' });
  vi.stubEnv('XDG_STATE_HOME', `${project.home}/.local/state`);
  const [playbook, listener, keeper] = [project.path('site.yml'), () => {}, new JournalKeeper()];
  const wiring = {
    secrets: new Secrets(),
    playbook,
    listener: () => listener,
    embedding: { variables: new Map(), listener },
  };
  const run = await openRun({ inventory: ['localhost,'], connection: 'local' }, wiring);
  const [
    {
      plays: [play],
    },
  ] = await loadPlaybooks(run, [playbook]);
  const [task] = play.sections.flat();
  const host = 'localhost';
  const variables = await run.variables.forTask(
    new PlayBatch(run, play, await playOptions(run, play), [host]),
    task.inherited,
    host,
  );
  const info = { id: 1, name: 'Plugin', action: task.action, position: task.position, handler: false };
  const call = {
    module: await run.plugins.findModule('copy', play, task),
    args: dictFromPlain({ dest: project.path('made'), content }),
  };
  const description = {
    command: 'run',
    playbooks: [playbook],
    keepsUndo: true,
    flags: { inventory: ['localhost,'] },
    withheld: [],
  };
  let outcome: Outcome | undefined;
  await keeper.keep(run, description, async () => {
    const journal = await keeper.begin({ task, host, info, variables, blocks: [] });
    const on: TaskOnHost = { services: run, play, task, info, host, variables, mode, noLog: false, journal };
    outcome = await runModule(call, on).finally(() => run.close());
    return 0;
  });
  return {
    project,
    outcome,
    announced: findJournal(keeper.id)
      .all('changing')
      .map(({ name }) => name),
  };
}

test("a module that a task calls has the task's diffs, journal and undo, and its arguments are not templates", async () => {
  const { project, outcome, announced } = await copyAsPlugin('run', '{{ text }}');
  expect(outcome).toMatchObject({ status: 'changed', changes: [{ diff: { after: '{{ text }}' } }] });
  expect([project.read('made'), announced]).toEqual(['{{ text }}', ['Plugin']]);
  const { exitCode, output } = await project.deployctl(['rollback', '--yes']);
  expect([exitCode, existsSync(project.path('made'))], output).toEqual([0, false]);
});

test("a module that a task calls has the task's check mode", async () => {
  const { project, outcome, announced } = await copyAsPlugin('check', 'text');
  expect([outcome.status, existsSync(project.path('made')), announced]).toEqual(['changed', false, []]);
});
