import { createWriteStream } from 'node:fs';
import { finished } from 'node:stream/promises';
import { UserError } from '../../errors.ts';
import type { Observer } from '../../host/contract.ts';
import { runCommand } from '../../modules/changes/command.ts';
import { execScript, summaryOf, withHiddenCode } from '../../modules/commands/execute.ts';
import type { Module } from '../../modules/contract.ts';
import { openSource } from '../../modules/files/local-source.ts';
import { lines, sh } from '../../transport/script.ts';
import { dictFromPlain } from '../../values/plain.ts';
import { str } from '../../values/python.ts';
import type { Dict } from '../../values/value.ts';
import { lazyHost, type TaskOnHost } from '../module-context.ts';
import type { Outcome } from '../outcome.ts';
import { Staging } from './staging.ts';
import type { ActionSteps } from './steps.ts';

const textIn = (question: Dict, name: string): string => str(question.get(name) ?? '');

/** What an action plugin does on its host without a module. To all that follows a run, such a step is a `raw` task. */
export class ActionHost {
  readonly staging: Staging;

  /** `becomeUser` is who the task's modules run as, if not the login's user. */
  constructor(
    private readonly steps: ActionSteps,
    temporaryParent: string,
    becomeUser: string | undefined,
  ) {
    // Root can read the login user's files, which then serve steps with and without become.
    const becomes = becomeUser !== undefined && becomeUser !== 'root';
    this.staging = new Staging(temporaryParent, () => this.reach(becomes));
  }

  async deliverFor(text: string): Promise<void> {
    if (await this.staging.deliverFor(text)) this.steps.doubt('sends temporary files to the host');
  }

  /** Nothing if a dry run ends here. */
  async command(question: Dict): Promise<Dict | undefined> {
    const { steps } = this;
    // Check mode does not keep a command from running, so one that the plugin turns on must not hide it from the journal.
    const on = steps.placeOf(steps.on.mode === 'check' ? question : new Map(question).set('checkMode', false));
    const [cmd, folder] = [textIn(question, 'command'), textIn(question, 'folder')];
    const shell = textIn(question, 'executable') || on.services.setup.settings.executable;
    const stdin = question.get('input') ? Buffer.from(textIn(question, 'input'), 'base64') : undefined;
    const script = lines([
      folder !== '' && sh`cd ${folder} || exit`,
      withHiddenCode(cmd, (code) => execScript([shell, '-c', code])),
    ]);
    const isTrusted = steps.trustsDryRun;
    const options = { stdin, keepPath: true };
    const change = runCommand(summaryOf(cmd), script, { ...options, ignoresEnvironment: true, failure: false });
    if (on.mode !== 'check' || isTrusted) await this.deliverFor(`${cmd} ${folder} ${stdin ?? ''}`);
    const { result } = await this.take(cmd, on, async (_, { host, checkMode }) => {
      const probed = checkMode && isTrusted ? await host.with({ environment: {} }).probe(script, options) : undefined;
      return {
        changes: probed ? [] : [change],
        result(outcomes) {
          const output = probed ?? outcomes.of(change);
          return output ? { rc: output.status, stdout: output.stdout, stderr: output.stderr, failed: false } : {};
        },
      };
    });
    for (const key of ['changed', 'failed']) result.delete(key);
    return result.has('rc') ? result : undefined;
  }

  async put(question: Dict): Promise<void> {
    const [source, target] = [textIn(question, 'source'), textIn(question, 'target')];
    const on = this.steps.placeOf(question);
    on.variables.environment.noteFile?.(source);
    if (this.staging.holds(target)) return this.staging.put(source, target);
    const script = sh`cat >${target}`;
    await this.take(`cat >${target}`, on, async (_, context) => {
      const stdin = await openSource(source, false, context);
      return { changes: [runCommand(`send a file to ${target}`, script, { stdin })] };
    });
  }

  async fetch(question: Dict): Promise<void> {
    const source = textIn(question, 'source');
    await this.deliverFor(source);
    const file = createWriteStream(textIn(question, 'target'));
    const written = finished(file);
    const download = (await this.reach(false)).download(source, file).finally(() => file.end());
    await Promise.all([download, written]);
  }

  async observe(question: Dict): Promise<Dict> {
    const given = textIn(question, 'path');
    await this.deliverFor(given);
    const { path, facts } = await (await this.reach(question.get('become') === true)).observe(given);
    return dictFromPlain({ path, exists: facts !== undefined });
  }

  async disconnect(): Promise<void> {
    await (await this.reach(false)).disconnect();
  }

  private async reach(becomes: boolean): Promise<Observer> {
    const { call, on } = this.steps;
    const host = await lazyHost(call, { ...on, byAction: { becomes, environment: {} } });
    return host.get().observer.with({ onOutput: undefined });
  }

  private async take(cmd: string, on: TaskOnHost, plan: Module['plan']): Promise<Outcome> {
    const module = { name: 'ansible.builtin.raw', summary: '', parameters: {}, openParameters: true, plan };
    const outcome = await this.steps.take({ module, args: new Map([['cmd', cmd]]) }, on);
    if (outcome.status === 'failed') throw new UserError(str(outcome.result.get('msg') ?? ''), outcome.problem);
    return outcome;
  }
}
