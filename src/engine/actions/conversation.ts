import { UserError } from '../../errors.ts';
import type { ActionPlugin } from '../../python/action-plugin.ts';
import { UnreachableError } from '../../transport/contract.ts';
import { asList } from '../../values/callable.ts';
import { SECRET, traced } from '../../values/origin.ts';
import { dictFromPlain, Exact } from '../../values/plain.ts';
import { str } from '../../values/python.ts';
import { type Dict, UndefinedError, type Value } from '../../values/value.ts';
import { environmentOf } from '../module-context.ts';
import type { Description } from './description.ts';
import { ActionHost } from './host.ts';
import { ActionModules } from './modules.ts';
import type { ActionSteps } from './steps.ts';
import { ActionVariables } from './variables.ts';

const HALT: Dict = new Map([['halt', true]]);

/** Runs an action plugin, and answers what it asks. */
export class Conversation {
  /** The last that the plugin was told of, which knows its place and what to do. */
  lastError: UserError | undefined;
  private temporaryPaths: readonly string[] = [];
  private readonly variables: ActionVariables;
  private readonly host: ActionHost;
  private readonly modules: ActionModules;

  constructor(
    private readonly plugin: ActionPlugin,
    private readonly steps: ActionSteps,
    private readonly description: Description,
  ) {
    this.variables = new ActionVariables(steps.on.variables, plugin.helper.trustsUnmarkedText);
    this.host = new ActionHost(steps, description.temporaryParent, description.becomeUser);
    this.modules = new ActionModules(steps, this.host, this.variables);
  }

  /** Whether the plugin has made this file of the controller for the task alone. */
  isTemporary(path: string): boolean {
    return this.host.staging.isOwn(path) || this.temporaryPaths.some((start) => `${path}/`.startsWith(`${start}/`));
  }

  /** Gives the plugin's last message. */
  async hold(): Promise<Dict> {
    const { call, on } = this.steps;
    const { staging } = this.host;
    for (const file of this.plugin.traits.files) on.variables.environment.noteFile?.(file);
    const details = {
      ...this.description.details,
      arguments: new Exact(this.variables.send(call.args)),
      temporaryFolder: `${staging.hostFolder}/`,
    };
    try {
      const reply = await this.plugin.run(details, (question) => this.answer(question), on.variables.oversight.signal);
      this.noteFiles(reply);
      return reply;
    } finally {
      await staging.remove();
    }
  }

  private noteFiles(message: Dict): void {
    if (!message.has('read')) return;
    this.temporaryPaths = asList(message.get('temporary') ?? []).map(str);
    for (const path of asList(message.get('read') ?? [])) this.steps.on.variables.environment.noteFile?.(str(path));
  }

  private async answer(question: Dict): Promise<Value> {
    if (!question.has('ask')) return this.variables.read(question);
    this.noteFiles(question);
    try {
      const value = this.steps.isHalted && question.get('ask') !== 'decrypt' ? null : await this.serve(question);
      return this.steps.isHalted ? HALT : new Map([['value', value ?? null]]);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      this.lastError = error;
      const kind = error instanceof UnreachableError ? 'unreachable' : error instanceof UndefinedError && 'undefined';
      return dictFromPlain({ error: error.message, kind });
    }
  }

  private async serve(question: Dict): Promise<Value> {
    const { steps, host, variables } = this;
    const subject = str(question.get('ask') ?? '');
    if (subject === 'render') return variables.render(question);
    if (subject === 'module') return variables.send(await this.modules.call(question));
    if (subject === 'observe') return variables.send(await host.observe(question));
    if (subject === 'environment') return variables.send(dictFromPlain(await environmentOf(steps.call, steps.on)));
    if (subject === 'decrypt') return this.decrypt(str(question.get('text') ?? ''));
    if (subject === 'command') {
      const result = await host.command(question);
      steps.isHalted = result === undefined;
      return variables.send(result ?? null);
    }
    if (subject === 'act') await this.admitOwnActs(question);
    else if (subject === 'put') await host.put(question);
    else if (subject === 'fetch') await host.fetch(question);
    else if (subject === 'disconnect') await host.disconnect();
    else throw new Error(`An action plugin asked for '${subject}'.`);
    return null;
  }

  /** Programs, connections and files on the controller. They are never tried in a plan. */
  private async admitOwnActs(question: Dict): Promise<void> {
    const { steps } = this;
    const on = steps.placeOf(question);
    if (on.mode === 'check' && steps.trustsDryRun) return;
    const { status, result, problem } = await steps.take(steps.call, on);
    if (status === 'failed') throw new UserError(str(result.get('msg') ?? ''), problem);
    steps.isHalted = on.mode === 'check';
  }

  private async decrypt(ciphertext: string): Promise<string> {
    const { files, secrets } = this.steps.on.services.setup;
    const content = await files.vault.decrypt(ciphertext);
    secrets.add(content.toString().trim());
    this.variables.send(traced(content.toString(), SECRET));
    return content.toString('base64');
  }
}
