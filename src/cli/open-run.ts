import { dirname, resolve } from 'node:path';
import { chooseAnsibleVersion } from '../engine/ansible-version.ts';
import type { Listener } from '../engine/events.ts';
import { Run } from '../engine/run.ts';
import type { Secrets } from '../engine/secrets.ts';
import type { RunSetup } from '../engine/setup.ts';
import { UserError } from '../errors.ts';
import { Vault } from '../formats/vault.ts';
import type { Settings } from '../playbook/settings.ts';
import { expandPath } from '../playbook/settings-file.ts';
import type { Dict } from '../values/value.ts';
import { loadExtraVariables } from '../vars/extra-vars.ts';
import { readPasswordFile } from '../vars/vault-passwords.ts';
import { loggedConsole, openProject, type ProjectConsole, terminalConsole } from './open-project.ts';
import type { PlayFlags } from './run-options.ts';
import { ask, interactiveTerminal } from './terminal.ts';

function tagsOf(flags: readonly string[] | undefined, configured: readonly string[]): string[] {
  return [...configured, ...(flags ?? []).flatMap((list) => list.split(','))].map((tag) => tag.trim());
}

function withFlags(settings: Settings, flags: PlayFlags): Settings {
  const keyFile = flags.privateKey ?? flags.keyFile;
  const given: Partial<Settings> = {
    forks: flags.forks,
    verbosity: flags.verbose,
    transport: flags.connection,
    remoteUser: flags.user,
    privateKeyFile: keyFile && resolve(expandPath(keyFile)),
    timeout: flags.timeout,
    askPass: flags.askPass,
    connectionPasswordFile: flags.connectionPasswordFile ?? flags.connPassFile,
    sshCommonArgs: flags.sshCommonArgs,
    sshExtraArgs: flags.sshExtraArgs,
    become: flags.become,
    becomeMethod: flags.becomeMethod,
    becomeUser: flags.becomeUser,
    becomeAskPass: flags.askBecomePass,
    becomePasswordFile: flags.becomePasswordFile ?? flags.becomePassFile,
    diffAlways: flags.diff,
    forceHandlers: flags.forceHandlers,
    tagsRun: tagsOf(flags.tags, settings.tagsRun),
    tagsSkip: tagsOf(flags.skipTags, settings.tagsSkip),
    library: [
      ...(flags.modulePath ?? []).flatMap((list) => list.split(':')).map((path) => resolve(expandPath(path))),
      ...settings.library,
    ],
  };
  return { ...settings, ...Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined)) };
}

async function password(asks: boolean, file: string | undefined, question: string): Promise<string | undefined> {
  if (asks) return ask(question, { echo: false });
  return file === undefined ? undefined : (await readPasswordFile(resolve(file), '', new Vault([]))).toString();
}

function silentConsole(secrets: Secrets, listener: Listener): ProjectConsole {
  return {
    warn: (message, position) => listener({ type: 'warning', message: secrets.maskText(message), position }),
    markSecret: (text) => secrets.add(text),
    askSecret: (question) => Promise.reject(new UserError(`There is nobody to ask for: ${question}`)),
  };
}

export interface RunWiring extends Pick<RunSetup, 'stop' | 'abort' | 'followsOutput' | 'journal' | 'audit'> {
  readonly secrets: Secrets;
  /** No host is reached, so nothing goes to `log_path`. */
  readonly isOffline?: boolean;
  /** For `plan`, in place of what `--check` says. */
  readonly mode?: 'plan';
  /** The first playbook, whose folder holds `collections/` and `meta/runtime.yml`. */
  readonly playbook: string | undefined;
  listener(settings: Settings): Listener;
  /** For a program that embeds deployctl: its extra variables, and who gets the warnings of loading. Nothing is then asked or printed. */
  readonly embedding?: { readonly variables: Dict; readonly listener: Listener };
}

/** Reads settings, inventory, passwords and extra variables as the flags say. Nothing connects yet. */
export async function openRun(
  flags: PlayFlags,
  { playbook = 'playbook', listener, embedding, isOffline, ...wiring }: RunWiring,
): Promise<Run> {
  const { secrets } = wiring;
  const terminal = embedding ? undefined : interactiveTerminal();
  if (flags.step && !terminal) throw new UserError('--step needs a terminal to ask on.');
  const user = embedding
    ? silentConsole(secrets, embedding.listener)
    : (isOffline ? terminalConsole : loggedConsole)(secrets);
  let run: Run | undefined;
  // Callback plugins print behind the run, and a warning keeps its place among their lines.
  const warn: ProjectConsole['warn'] = (message, position) =>
    (run?.details ? run.events : user).warn(message, position);
  const project = await openProject(flags, { ...user, warn }, dirname(resolve(playbook)));
  const settings = withFlags(project.settings, flags);
  const connectionPassword = await password(settings.askPass, settings.connectionPasswordFile, 'SSH password: ');
  const question = `BECOME password${settings.askPass ? '[defaults to SSH password]' : ''}: `;
  const typed = await password(settings.becomeAskPass, settings.becomePasswordFile, question);
  const becomePassword = typed === '' ? connectionPassword : (typed ?? settings.becomePassword);
  run = new Run({
    ...project,
    ...wiring,
    settings: { ...settings, becomePassword },
    collections: project.collections(dirname(resolve(playbook))),
    extraVariables: embedding
      ? [{ label: 'extra vars', values: embedding.variables }]
      : await loadExtraVariables(flags.extraVars ?? [], project.files),
    ansibleVersion: await chooseAnsibleVersion(flags.ansibleVersion, playbook, project.files),
    mode: wiring.mode ?? (flags.check ? 'check' : 'run'),
    connectionPassword,
    startAtTask: flags.startAtTask,
    step: flags.step,
    terminal,
    listener: listener(settings),
  });
  project.variablePlugins.isClassic = run.templates.classic;
  // A cache plugin may lie beside the playbook.
  if (flags.flushCache) run.plugins.addHome(dirname(resolve(playbook)));
  if (flags.flushCache) await run.variables.clearFacts([...run.inventory.match('all'), 'localhost']);
  return run;
}
