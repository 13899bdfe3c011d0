import { dirname, resolve } from 'node:path';
import { Findings, locate, UserError } from '../errors.ts';
import { type Inherited, type Play, type Playbook, type Step, type Task, tasksOf } from '../playbook/model.ts';
import { loadPlaybook } from '../playbook/play-loader.ts';
import { TemplateText } from '../values/data.ts';
import type { Dict } from '../values/value.ts';
import { becomeMethod, connectionKind } from './connection-settings.ts';
import { metaActionOf } from './meta.ts';
import { checkStrategy } from './play-options.ts';
import type { Run } from './run.ts';
import { hasComputedAction } from './task.ts';
import { actionOf } from './task-arguments.ts';
import { checkPythonPlugins } from './template-mentions.ts';

export function checkKeywordValues({ keywords }: Inherited): void {
  const connection = keywords.get('connection');
  if (typeof connection?.data === 'string') connectionKind(connection.data, connection.position);
  const method = keywords.get('become_method');
  if (typeof method?.data === 'string') becomeMethod(method.data, method.position);
}

async function checkTask(run: Run, play: Play, task: Task): Promise<void> {
  checkKeywordValues(task.inherited);
  if (await run.plugins.python.lacksAnsible()) await checkPythonPlugins(run.templates, task);
  if (task.control === 'meta') metaActionOf(task);
  if (task.control || hasComputedAction(task)) return;
  const module = await run.plugins.findModule(task.action, play, task);
  const { named, computed } = actionOf(task, module).written;
  const reserved = [...named.keys()].find((key) => String(key).startsWith('_ansible_'));
  if (reserved)
    throw new UserError(`'${reserved}' cannot be a parameter: names that start with _ansible_ are reserved.`);
  // A template may still render as `omit`.
  const plain = new Map([...named].filter(([, data]) => !(data instanceof TemplateText)));
  const { program } = await run.plugins.modules.forArguments(module, plain);
  // To leave out a `remote_src` that only the run knows would stand for its default.
  const mayBeRemote =
    computed.length > 0 ||
    task.inherited.moduleDefaults.length > 0 ||
    named.has('remote_src') !== plain.has('remote_src');
  if (!mayBeRemote && task.inherited.when.length === 0) program?.checkUse(plain as Dict);
}

/** What would keep these steps from running, as far as that is known without a host. */
export async function checkSteps(run: Run, play: Play, steps: readonly Step[]): Promise<UserError[]> {
  const findings: UserError[] = [];
  run.plugins.addHome(play.folder);
  run.plugins.addRoles(steps);
  await run.plugins.addVarsPlugins();
  for (const task of tasksOf(steps)) {
    try {
      await checkTask(run, play, task);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      findings.push(locate(error, task.position));
    }
  }
  return findings;
}

/** A role that is used twice has its mistakes found twice. */
export function distinctFindings(findings: readonly UserError[]): UserError[] {
  const keyOf = ({ message, position }: UserError): string => `${message} ${position?.file} ${position?.line}`;
  return [...new Map(findings.map((finding) => [keyOf(finding), finding])).values()];
}

/** Loads playbooks and refuses, all at once and before any connection, whatever in them cannot run. */
export async function loadPlaybooks(run: Run, names: readonly string[]): Promise<Playbook[]> {
  const findings: UserError[] = [];
  for (const name of names) run.plugins.addHome(dirname(resolve(name)));
  const playbooks: Playbook[] = [];
  for (const name of names) playbooks.push(await loadPlaybook(name, run.loading, findings));
  return checkPlaybooks(run, playbooks, findings);
}

/** Throws what is wrong with the playbooks, together with the `findings` from loading them. */
export async function checkPlaybooks(run: Run, playbooks: Playbook[], findings: UserError[]): Promise<Playbook[]> {
  for (const play of playbooks.flatMap((playbook) => playbook.plays)) {
    try {
      checkStrategy(play, run.settings.strategy);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      findings.push(error);
    }
    findings.push(...(await checkSteps(run, play, [...play.sections.flat(), ...play.handlers])));
  }
  await run.variables.openFactCache();
  const [first, ...others] = distinctFindings(findings);
  if (first) throw others.length > 0 ? new Findings([first, ...others]) : first;
  return playbooks;
}
