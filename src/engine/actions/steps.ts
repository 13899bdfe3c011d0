import type { Barrier } from '../../host/undo/contract.ts';
import type { ChangeRecord } from '../../modules/carry-out.ts';
import { hasSecret } from '../../template/shown-text.ts';
import { UnreachableError } from '../../transport/contract.ts';
import { str } from '../../values/python.ts';
import type { Dict } from '../../values/value.ts';
import { barrierPlace } from '../barriers.ts';
import type { TaskMode } from '../mode.ts';
import type { TaskOnHost } from '../module-context.ts';
import type { Outcome, TaskEffect } from '../outcome.ts';
import { type ModuleCall, runModule } from '../run-module.ts';
import { followSecrets, mayTouchSecrets } from '../secrecy/outcomes.ts';
import { markedResult } from '../secrecy/results.ts';
import { Exposure, secretsOf } from '../secrecy/task-secrets.ts';
import { Timeout } from '../timeout.ts';

/** These say where and how a file is written, so only a secret that they quote is masked. */
const PLACING = /^(?:path|dest|src|owner|group|\w*mode|state|checksum_algorithm)$/;

/** The steps that an action plugin takes for one task on one host. Each is a module's call like any other. */
export class ActionSteps {
  readonly changes: ChangeRecord[] = [];
  readonly effects: TaskEffect[] = [];
  /** Of the programs that reported a change, which the plugin may leave out of its own result. */
  readonly barriers: Barrier[] = [];
  isCutShort = false;
  /** A dry run has come to a step that it must not take, and whose answer the plugin needs. */
  isHalted = false;

  constructor(
    readonly call: ModuleCall,
    readonly on: TaskOnHost,
  ) {}

  /** For whatever the plugin has computed, in which the secrets that it was given may be in any encoding. */
  get exposure(): Exposure | undefined {
    const { given } = secretsOf(this.on.variables);
    return given.length > 0 ? new Exposure(this.on.services.setup.secrets, [...given, this.call.args]) : undefined;
  }

  /** Whether check mode is left to the plugin, for the steps that deployctl cannot try. */
  get trustsDryRun(): boolean {
    return this.on.services.setup.mode !== 'plan' && Boolean(this.call.module.action?.traits.knowsCheckMode);
  }

  /** A plugin may turn check mode on or off for a step, as `check_mode` does for a task. A plan stays one. */
  modeFor(question: Dict): TaskMode {
    const checks = question.get('checkMode') ?? this.on.mode === 'check';
    if (checks) return 'check';
    if (this.on.services.setup.mode !== 'plan') return 'run';
    this.doubt('would leave check mode');
    return 'check';
  }

  /** How a step runs that a question asks for. */
  placeOf(question: Dict): TaskOnHost {
    const environment = question.get('environment');
    const byAction = {
      becomes: question.get('become') === true,
      environment: environment instanceof Map ? (Object.fromEntries(environment) as Record<string, string>) : {},
    };
    const noLog = this.on.noLog || question.get('noLog') === true;
    return { ...this.on, mode: this.modeFor(question), async: undefined, noLog, byAction };
  }

  /** Tells a plan that it has not seen all that the run would do. */
  doubt(detail: string): void {
    this.on.services.setup.audit?.unforeseeable?.(this.on, `is an action plugin that ${detail}`);
  }

  /** Throws if the host cannot be reached. Any other failure is an outcome. */
  async take(given: ModuleCall, on: TaskOnHost): Promise<Outcome> {
    const { secrets } = on.services.setup;
    const call = { ...given, args: this.withSecretsMarked(given.args) };
    const bare = { ...(await runModule(call, on)), noLog: on.noLog };
    const outcome = mayTouchSecrets(bare, call, secrets)
      ? await followSecrets(bare, { call, on, timeout: new Timeout(0) }, on.variables, secrets)
      : bare;
    this.changes.push(...outcome.changes);
    this.effects.push(...outcome.effects);
    if (call.module.program && on.mode === 'run' && outcome.status === 'changed')
      this.barriers.push({ cause: 'change', ...barrierPlace(on), module: call.module.name, text: '', isCertain: true });
    this.isCutShort ||= Boolean(outcome.cutShort);
    if (outcome.status === 'unreachable') {
      // To resume is to start the plugin afresh, which would repeat its commands.
      this.isCutShort ||= on.mode !== 'check' && this.changes.some(({ kind }) => kind === 'command');
      throw new UnreachableError(str(outcome.result.get('msg') ?? ''));
    }
    if (on.mode === 'check' && !call.module.controllerOnly) {
      const isUnrun = outcome.status === 'skipped' || outcome.changes.some(({ kind }) => kind === 'command');
      if (isUnrun) this.doubt('takes a step without a dry run');
    }
    return outcome;
  }

  /** Arguments come back from Python without their origins. */
  private withSecretsMarked(args: Dict): Dict {
    const { exposure } = this;
    if (!exposure) return args;
    const marked = markedResult(
      args,
      (text, [name]) => (PLACING.test(String(name)) ? exposure.maskQuoted(text) : exposure.maskComputed(text)),
      this.on.services.setup.secrets,
    );
    const task = secretsOf(this.on.variables);
    task.hasSecretContent = true;
    if (hasSecret(marked)) task.readSecret(marked, true);
    return marked;
  }
}
