import type { Diff } from '../../host/contract.ts';
import { withMarkedSecrets } from '../../kube/secret-values.ts';
import { secretArguments } from '../../modules/arguments.ts';
import type { ChangeRecord } from '../../modules/carry-out.ts';
import { withSecretValues } from '../../template/secrecy.ts';
import { hasSecret } from '../../template/shown-text.ts';
import { getTraced, SECRET, type Traced, traced } from '../../values/origin.ts';
import { type Dict, isDict, type Key } from '../../values/value.ts';
import type { ReadyCall } from '../attempts.ts';
import type { Problem } from '../events.ts';
import type { Outcome, TaskEffect } from '../outcome.ts';
import type { ModuleCall } from '../run-module.ts';
import type { Secrets } from '../secrets.ts';
import type { Variables } from '../variables.ts';
import { maskDiff, type Subject } from './diffs.ts';
import type { KnownLines, SecretFile } from './files.ts';
import { type Masker, markedResult, secretResult } from './results.ts';
import * as paths from './task-files.ts';
import { Exposure, exposureOf, secretsOf } from './task-secrets.ts';

/** In any module's result, these are what a program printed, or a hash of what was handled. */
const COMPUTED = /^(?:(?:module_)?std(?:out|err)(?:_lines)?|\w*checksum\w*|\w*md5(?:sum)?|sha\d+sum)$/;
const CONTENT = /^(?:content|json|match_groups|match_groupdict)$/;
const WHY_MASKED =
  'A task that handles a secret may print it in any encoding, so words of its output are masked. To read them, ' +
  "register the result and write it to a file with 'copy' and 'delegate_to: localhost'.";
const SLURP = 'ansible.builtin.slurp';
/** These tell of a file's content, and change nothing. */
const READING = new Set<string | undefined>([SLURP, 'ansible.builtin.stat', 'ansible.builtin.wait_for']);
const GATHERING = /\.(?:setup|gather_facts)$/;

const isKubernetes = (call: ModuleCall | undefined): boolean =>
  call?.module.name.startsWith('kubernetes.core.') ?? false;

/** Whether there is anything for `followSecrets` to do. */
export function mayTouchSecrets(
  { noLog, changes, result }: Outcome,
  call: ModuleCall | undefined,
  secrets: Secrets,
): boolean {
  const hasDiff = changes.length > 0 || result.has('diff');
  return !secrets.isEmpty || noLog || hasDiff || READING.has(call?.module.name) || isKubernetes(call);
}

/** Whether a task that has been planned handles a secret. */
export function handlesSecret(call: ModuleCall, { variables, noLog, services }: ReadyCall['on']): boolean {
  const { secrets } = services.setup;
  if (noLog || secrets.isEmpty) return noLog;
  if (secretsOf(variables).given.length > 0 || secretArguments(call.module, call.args).length > 0) return true;
  const written = paths.pathsOfContent(call, new Map());
  return paths.filesRead(call, secrets.files).length > 0 || written.some((path) => secrets.files.at(path).length > 0);
}

/** What a module says while it runs. */
export function maskMessage(message: string, { variables, services }: ReadyCall['on']): string {
  const { secrets } = services.setup;
  return secrets.isEmpty ? message : exposureOf(variables, secrets)().maskMessage(message);
}

/** A module that is a program may have computed anything from its secrets. */
export function maskWarning(message: string, { module, args }: ModuleCall, on: ReadyCall['on']): string {
  const { given } = secretsOf(on.variables);
  if (!(module.program || module.action) || given.length === 0) return maskMessage(message, on);
  return new Exposure(on.services.setup.secrets, [...given, args]).maskComputed(message);
}

/** Takes the secrets that went into one call of a module through to what came of it. */
class Following {
  private readonly call: ModuleCall;
  private readonly host: string;
  private readonly inputs: Traced[];
  private readonly read: KnownLines[];
  private readonly exposure: Exposure;

  constructor(
    private readonly outcome: Outcome,
    private readonly ready: ReadyCall,
    private readonly secrets: Secrets,
    earlier: readonly KnownLines[],
  ) {
    const { call, on } = ready;
    this.call = call;
    this.host = on.delegate?.name ?? on.host;
    this.read = [...paths.filesRead(call, secrets.files), ...earlier];
    const parameters = secretArguments(call.module, call.args).map((text) => traced(text, SECRET));
    this.inputs = [...parameters, ...secretsOf(on.variables).given, call.args];
    const isExposed = this.inputs.length > 1 || this.read.length > 0;
    this.exposure = new Exposure(secrets, isExposed ? this.inputs : [], this.read);
  }

  async follow(): Promise<Outcome> {
    const { outcome, call, secrets } = this;
    const given = isKubernetes(call) ? withMarkedSecrets(outcome.result, secrets) : outcome.result;
    const shownInDiff = await this.maskRegisteredDiff();
    const changes: ChangeRecord[] = [];
    // Each step of an action plugin has been followed by itself.
    const { action, controllerOnly } = call.module;
    for (const change of outcome.changes) changes.push(action ? change : await this.maskChange(change));
    if (!controllerOnly && !action) await this.noteFiles();
    if (outcome.noLog && !GATHERING.test(call.module.name)) return hidden({ ...outcome, changes }, secrets);
    const holdsSecret = call.module.name === SLURP && (await this.hasSlurpedSecret());
    const mask = this.masker(holdsSecret);
    const withDiff: Masker = (text, keys) => (keys[0] === 'diff' && shownInDiff.get(text)) || mask(text, keys);
    const result = secrets.isEmpty ? given : markedResult(given, withDiff, secrets);
    this.explainMasks(result);
    const facts = result.get('ansible_facts');
    const effects = outcome.effects.map((each): TaskEffect => {
      const { effect } = each;
      // A plugin's values have come back from Python without their origins.
      if (action && !secrets.isEmpty && 'variables' in effect)
        return {
          ...each,
          effect: { ...effect, variables: markedResult(effect.variables, this.masker(false), secrets) },
        };
      const isOfResult = each.effect.kind === 'facts' && each.effect.values === outcome.result.get('ansible_facts');
      return isOfResult ? { ...each, effect: { kind: 'facts', values: facts as Dict } } : each;
    });
    return { ...outcome, result, effects, changes, problem: this.maskedProblem(result) };
  }

  private maskedProblem(result: Dict): Problem | undefined {
    const problem = maskProblem(this.outcome.problem, this.exposure);
    const message = getTraced(result, 'msg') ?? null;
    if (!problem || !this.call.module.action || !hasSecret(message)) return problem;
    return { ...problem, message: String(this.secrets.maskValue(message)) };
  }

  private explainMasks(result: Dict): void {
    if (this.outcome.status !== 'failed' || this.outcome.ignored || !this.isExposed) return;
    if (['stdout', 'stderr'].some((name) => hasSecret(getTraced(result, name) ?? null)))
      this.ready.on.services.events.warn(WHY_MASKED);
  }

  private get isExposed(): boolean {
    return this.exposure.hasSecrets || this.read.length > 0;
  }

  private masker(hasSecretContent: boolean): Masker {
    const { call, exposure, secrets } = this;
    const { module, args } = call;
    const isProgram = paths.isCommand(call) || module.name.endsWith('.async_status');
    // A server that is only logged in to with a secret does not answer with it.
    const sendsSecret = ['body', 'url'].some((name) => hasSecret(getTraced(args, name) ?? null));
    const hasComputedContent = hasSecretContent || sendsSecret || this.read.length > 0;
    const isComputed = (key: Key): boolean =>
      COMPUTED.test(String(key)) || (hasComputedContent && CONTENT.test(String(key)));
    return (text, keys) => {
      // What never reaches a host has kept its origins, so a plain word in it is no secret.
      if (!this.isExposed && !hasSecretContent) return secrets.maskText(text, !module.controllerOnly);
      if ((module.program || module.action) && keys.length > 0) return exposure.maskComputed(text);
      if (keys[0] === 'msg' && this.outcome.status === 'failed') return exposure.maskMessage(text);
      const isGiven = keys[0] === 'cmd' && paths.isCommand(call);
      if (module.controllerOnly || isGiven || keys.length === 0 || keys[0] === 'msg') return exposure.maskQuoted(text);
      return isProgram || keys.some(isComputed) ? exposure.maskComputed(text) : exposure.maskQuoted(text);
    };
  }

  private async hasSlurpedSecret(): Promise<boolean> {
    const { result } = this.outcome;
    const [content, source] = [result.get('content'), result.get('source')];
    if (typeof content !== 'string' || typeof source !== 'string') return false;
    const { files } = this.secrets;
    const holds =
      files.at(source).length > 0 ||
      (await files.heldSecret(this.host, [source, ...paths.pathsRead(this.call)])) ||
      (!this.secrets.isEmpty && this.secrets.holds(Buffer.from(content, 'base64').toString()));
    if (holds) this.secrets.startUsing();
    return holds;
  }

  /** Whether the task puts a secret into the files that it writes. */
  private get writesSecret(): boolean {
    const { call, ready, outcome } = this;
    if (outcome.noLog || this.read.length > 0 || secretsOf(ready.on.variables).hasSecretContent) return true;
    return this.exposure.hasSecrets && (paths.isCommand(call) || paths.hasSecretContent(call));
  }

  private async noteFiles(): Promise<void> {
    const { call, outcome, exposure } = this;
    await this.noteBackup();
    if (!this.writesSecret) return;
    const isCommand = paths.isCommand(call);
    const all = isCommand ? paths.pathsOfOutput(call) : paths.pathsOfContent(call, outcome.result);
    const hasWritten =
      this.ready.on.mode !== 'check' &&
      outcome.status === 'changed' &&
      outcome.changes.some(({ summary }) => summary.startsWith('write '));
    for (const path of all) {
      const file = await this.noteLines(path, outcome.noLog || isCommand ? [] : exposure.lines);
      file.isOpaque ||= outcome.noLog || isCommand || this.read.length > 0;
      if (hasWritten && paths.replacesFiles(call)) file.writtenOn.set(this.host, file.writtenOn.get(this.host) ?? []);
    }
    const mayHaveEdited = isCommand && outcome.status !== 'ok' && (outcome.noLog || exposure.hasSecrets);
    for (const path of mayHaveEdited ? paths.pathsOfOperands(call) : [])
      if (exposure.maskQuoted(path) === path) await this.noteLines(path, []);
    for (const path of paths.pathsOfCopies(call, this.read, all)) (await this.noteLines(path, [])).isOpaque = true;
  }

  private async noteBackup(): Promise<void> {
    const { call, outcome, secrets } = this;
    const [backup] = paths.pathsOfBackup(outcome.result);
    if (backup === undefined) return;
    const originals = paths.pathsOfContent(call, outcome.result);
    const isKnown = this.writesSecret || originals.some((path) => secrets.files.at(path).length > 0);
    if (isKnown || (await secrets.files.heldSecret(this.host, originals)))
      (await this.noteLines(backup, [])).isOpaque = true;
  }

  /** Notes that a file holds a secret, and how some of its lines are shown. */
  private async noteLines(path: string, lines: Iterable<readonly [string, string]>): Promise<SecretFile> {
    const { secrets } = this;
    const { mode, journal } = this.ready.on;
    const file = secrets.files.add(path);
    const fresh = [...lines].filter(([line, shown]) => file.lines.get(line) !== shown);
    for (const [line, shown] of fresh) file.lines.set(line, shown);
    secrets.startUsing();
    if (mode !== 'check' && journal)
      await secrets.files.remember(
        this.host,
        path,
        fresh.map(([, shown]) => shown),
      );
    return file;
  }

  private async maskChange(change: ChangeRecord): Promise<ChangeRecord> {
    if (this.outcome.noLog) return change;
    const summary = this.exposure.maskQuoted(change.summary);
    const side = change.diff ? 'diff' : 'quietDiff';
    const diff = change[side];
    if (!diff) return { ...change, summary };
    const isContent = change.kind !== 'file' || change.summary === `write ${diff.subject}`;
    const subject = isContent ? await this.subjectOf(diff) : undefined;
    // The journal has its own, stricter rules for a diff that nobody asked for.
    if (!subject && side === 'quietDiff') return { ...change, summary };
    const { diff: masked, added } = maskDiff(diff, this.secrets, subject);
    const holdsSecret = subject && (!subject.isClear || (subject.past !== 'unknown' && !subject.isReplaced));
    // An object of a cluster is remembered as a file is, by the name that its diff has.
    if (holdsSecret && (change.kind === 'file' || isKubernetes(this.call))) await this.noteLines(diff.subject, added);
    return { ...change, summary, [side]: { ...masked, subject: this.exposure.maskQuoted(diff.subject) } };
  }

  /** How the texts of the result's `diff` are shown: as `--diff` shows them, since the old one may hold any secret. */
  private async maskRegisteredDiff(): Promise<Map<string, string>> {
    const { outcome, call, secrets } = this;
    const shown = new Map<string, string>();
    if (outcome.noLog || call.module.program || call.module.action) return shown;
    for (const entry of [outcome.result.get('diff') ?? null].flat().filter(isDict)) {
      const [before, after, header] = ['before', 'after', 'before_header'].map((name) => entry.get(name) ?? '');
      if (typeof before !== 'string' || typeof after !== 'string' || before + after === '') continue;
      const diff = { subject: String(header).replace(/ \(content\)$/, ''), before, after };
      const masked = maskDiff(diff, secrets, await this.subjectOf(diff)).diff;
      for (const side of ['before', 'after'] as const)
        if (masked[side] !== diff[side]) shown.set(diff[side], masked[side]);
    }
    if (shown.size > 0) secrets.startUsing();
    return shown;
  }

  private async subjectOf({ subject, before }: Diff): Promise<Subject | undefined> {
    const { call, secrets } = this;
    const known = secrets.files.at(subject);
    const names = [subject, ...paths.pathsOfContent(call, this.outcome.result)];
    const heldSecret = await secrets.files.heldSecret(this.host, names);
    if (known.length === 0 && !heldSecret && !this.isExposed) return undefined;
    const recalled = heldSecret ? [{ lines: await secrets.files.recallLines(names, before.split('\n')) }] : [];
    const exposure = this.isExposed ? this.exposure : new Exposure(secrets, this.inputs);
    return {
      exposure: exposure.knowing([...known, ...recalled]),
      isReplaced: paths.replacesFiles(call),
      isClear: !this.writesSecret,
      past: known.some(({ isOpaque }) => isOpaque) ? 'opaque' : heldSecret ? 'secret' : 'unknown',
    };
  }
}

/** The task may read a file that got its secret in an earlier run, such as the one that this run resumes. */
async function readFromEarlierRuns({ call, on }: ReadyCall, secrets: Secrets): Promise<KnownLines[]> {
  if (call.module.controllerOnly || !(await secrets.files.hasPast())) return [];
  if (!(await secrets.files.heldSecret(on.delegate?.name ?? on.host, paths.pathsRead(call)))) return [];
  secrets.startUsing();
  return [{ lines: new Map() }];
}

function maskProblem(problem: Problem | undefined, exposure: Exposure): Problem | undefined {
  return (
    problem && {
      ...problem,
      message: exposure.maskMessage(problem.message),
      hint: problem.hint && exposure.maskQuoted(problem.hint),
    }
  );
}

/** An outcome under `no_log`, with all that later tasks can read of it marked. */
function hidden(outcome: Outcome, secrets: Secrets): Outcome {
  if (outcome.status === 'skipped') return outcome;
  secrets.startUsing();
  const effects = outcome.effects.map(({ effect, recipient }): TaskEffect => {
    if (effect.kind === 'group-by') return { effect, recipient };
    if (effect.kind === 'add-host' || effect.kind === 'set-stats')
      return { recipient, effect: { ...effect, variables: withSecretValues(effect.variables) } };
    return { recipient, effect: { ...effect, values: withSecretValues(effect.values) } as TaskEffect['effect'] };
  });
  return { ...outcome, result: secretResult(outcome.result), effects };
}

/**
 * Marks what is secret in an outcome's result and effects, whose data stays exact, and masks its changes and its problem,
 * which are only shown. `ready` is absent if the task ended before its module ran.
 */
export async function followSecrets(
  outcome: Outcome,
  ready: ReadyCall | undefined,
  variables: Variables,
  secrets: Secrets,
): Promise<Outcome> {
  if (ready) return new Following(outcome, ready, secrets, await readFromEarlierRuns(ready, secrets)).follow();
  return outcome.noLog ? hidden(outcome, secrets) : maskFailure(outcome, secretsOf(variables).given, secrets);
}

/** For an outcome that no module has made, whose message may quote `inputs`. */
export function maskFailure(outcome: Outcome, inputs: readonly Traced[], secrets: Secrets): Outcome {
  const exposure = new Exposure(secrets, inputs);
  const result = markedResult(outcome.result, (text) => exposure.maskMessage(text), secrets);
  return { ...outcome, result, problem: maskProblem(outcome.problem, exposure) };
}
