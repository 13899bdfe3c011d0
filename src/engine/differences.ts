// The warnings that are given where a host's result deliberately differs from Ansible's: see docs/compatibility.md.
import { unlessUsersFault } from '../errors.ts';
import { firstRole, type Step, type Task, type Written } from '../playbook/model.ts';
import { isSelected } from '../playbook/tags.ts';
import { argumentsOf } from '../playbook/task-parser.ts';
import { positionOf, TemplateText } from '../values/data.ts';
import { str } from '../values/python.ts';
import { UndefinedError } from '../values/value.ts';
import { allHold } from './keyword-values.ts';
import type { TaskOnHost } from './module-context.ts';
import type { Inclusion } from './outcome.ts';
import type { PlayBatch } from './play-batch.ts';
import type { Variables } from './variables.ts';

const HOST_KEYWORDS = 'become become_user become_method become_flags become_exe remote_user port'.split(' ');

export function warnOfOwnOrder({ run }: PlayBatch, { position }: Task): void {
  run.events.warn("Each host includes these in its own order. Ansible would give them all the first host's.", position);
}

export function warnOfSharedRescue({ run, hosts, roster }: PlayBatch, { position }: Task): void {
  if (!hosts.some((host) => roster.isActive(host))) return;
  run.events.warn(
    "This failure sends every host to 'rescue', and those that it rescues go on. Ansible would drop the hosts that did not fail.",
    position,
  );
}

/** `rescued` are the hosts that are in the `rescue`. */
export function warnOfFailedRescue(
  { run, hosts, roster }: PlayBatch,
  { position }: Task,
  rescued: readonly string[],
): void {
  if (!hosts.some((host) => roster.isActive(host) && !rescued.includes(host))) return;
  run.events.warn(
    "This failure also stops the hosts that needed no 'rescue'. Ansible would first send them through it.",
    position,
  );
}

export function warnOfAlwaysForAll({ run, hosts, roster }: PlayBatch, { position }: Task): void {
  if (!hosts.some((host) => roster.isActive(host))) return;
  run.events.warn(
    "Every host runs 'always' after this failure. Under run_once, Ansible would run the innermost one on one host only.",
    position,
  );
}

export function warnOfRescuedHandler({ run }: PlayBatch, { position }: Task): void {
  run.events.warn(
    "After the 'rescue', the host's handlers run at the next flush. Ansible would pass over that flush, as this task was included by a handler.",
    position,
  );
}

export function warnOfCountedFailure({ run }: PlayBatch, { position }: Task): void {
  run.events.warn(
    "This failure counts for max_fail_percentage. Ansible would not count it, as the host has 'always' or handlers yet to run.",
    position,
  );
}

export function warnOfEndedRun({ run }: PlayBatch): void {
  run.events.warn(
    'The failure of the whole batch ends the run. Ansible would go on to the next batch or play, as one of its hosts was unreachable or had failed before.',
  );
}

export function warnOfRescuedInclude({ run }: PlayBatch, { position }: Task): void {
  run.events.warn(
    'This include is rescued like any task. Ansible would set no ansible_failed_task, and leave the host out of ansible_play_hosts.',
    position,
  );
}

export function warnOfComputedIgnoring({ run, hosts, roster }: PlayBatch, { inherited }: Task): void {
  const written = inherited.keywords.get('ignore_errors');
  if (!(written?.data instanceof TemplateText && hosts.some((host) => roster.isActive(host)))) return;
  run.events.warn(
    "This failure stops every host. Ansible would let the others go on, as it takes any template in 'ignore_errors' for true here.",
    written.position,
  );
}

/** Called for each step that these hosts come to or pass. */
export function warnOfEndedRole({ run, roster }: PlayBatch, step: Step, hosts: readonly string[]): void {
  const role = step.kind !== 'task' && hosts.some((host) => roster.isLeavingRole(host)) && firstRole(step);
  if (!role) return;
  run.events.warn(
    `'meta: end_role' skips all the rest of its role. Ansible would go on after the import of '${role.use.name}'.`,
  );
}

/** For a meta task in a block or an include within a `rescue`. */
export function warnOfEndInRescue({ run, roster }: PlayBatch, { position }: Task, hosts: readonly string[]): void {
  if (!hosts.some((host) => roster.hasLeft(host) && !roster.isLeavingRole(host))) return;
  run.events.warn(
    "The hosts that end here count as rescued. Ansible may leave them failed, as this task is not directly in the 'rescue'.",
    position,
  );
}

export function warnOfUnreachableLoop({ run }: PlayBatch, { position }: Task): void {
  if (!run.templates.classic) return;
  run.events.warn("This loop's register has 'unreachable'. Under ansible-core 2.17 only its items would.", position);
}

export function warnOfRepeatedRescue({ run }: PlayBatch): void {
  run.events.warn(
    "This 'rescue' runs although its role has been played. Ansible would skip it, and forget the failure.",
  );
}

/** For an include whose file has an `import_tasks`. */
export async function warnOfImportBelowLoop(
  { run, play, contributions }: PlayBatch,
  task: Task,
  { loopVariables }: Inclusion,
): Promise<void> {
  if (!task.loop || task.control !== 'include_tasks') return;
  const name = argumentsOf(task, { freeForm: 'file' }).named.get('file');
  if (!(name instanceof TemplateText)) return;
  const early = await run.variables.forPlay(play, contributions.publicRoles, task.inherited);
  const { templar } = early.with(loopVariables).harmless();
  const needsHost = await templar.render(name).then(
    () => false,
    (error: unknown) => error instanceof UndefinedError || unlessUsersFault(error),
  );
  if (!needsHost) return;
  run.events.warn(
    "Ansible would fail to import tasks below this looped include, since the file's name depends on the host.",
    task.position,
  );
}

export function warnOfIgnoredHost({ run }: PlayBatch, { position }: Task): void {
  run.events.warn(
    "The play goes on, as 'ignore_unreachable' says. Under run_once or any_errors_fatal, Ansible would end it here.",
    position,
  );
}

/** Called where handlers are due at the end of a section, at `end_role`, and where a role is not played a second time. */
export function warnIfAlwaysSkipped({ run }: PlayBatch): void {
  if (run.templates.classic || isSelected(['always'], { only: [], skip: run.settings.tagsSkip })) return;
  run.events.warn(
    'Notified handlers run, and each role runs once. With these --skip-tags, Ansible would drop the handlers and repeat the roles, and crash at end_role.',
  );
}

export function warnOfWaitingHosts({ run }: PlayBatch, { position }: Task, hosts: readonly string[]): void {
  if (hosts.length === 0) return;
  run.events.warn(
    `Failed hosts go on only after an 'always', or in the next play: ${hosts.join(', ')}. Ansible would also resume one that failed in an inner block or an include.`,
    position,
  );
}

async function warnIfUndefined(
  { run }: PlayBatch,
  keywords: readonly (readonly [string, Written | undefined])[],
  variables: Variables,
): Promise<void> {
  // A plan does not know all variables.
  if (run.setup.mode === 'plan') return;
  for (const [keyword, written] of keywords) {
    if (typeof written?.data !== 'object') continue;
    try {
      await variables.harmless().templar.render(written.data);
    } catch (error) {
      // Ansible lets an environment be made from facts that are yet to be gathered.
      if (!(error instanceof UndefinedError) || error.message.includes('ansible_env')) unlessUsersFault(error);
      else
        run.events.warn(
          `'${keyword}' is undefined for a task that does not use it. Ansible would fail that task.`,
          written.position,
        );
    }
  }
}

export function warnOfUnusedDelegate(
  batch: PlayBatch,
  { inherited }: Task,
  variables: Variables,
): Promise<void> | undefined {
  const written = inherited.keywords.get('delegate_to');
  if (!written || batch.run.templates.classic) return undefined;
  return warnIfUndefined(batch, [['delegate_to', written]], variables);
}

/** For a task that reaches no host. */
export function warnOfUnusedKeywords(batch: PlayBatch, { inherited }: Task, variables: Variables): Promise<void> {
  const keywords = [
    ...HOST_KEYWORDS.map((keyword) => [keyword, inherited.keywords.get(keyword)] as const),
    ...inherited.environment.map((written) => ['environment', written] as const),
  ];
  return warnIfUndefined(batch, keywords, variables);
}

/** `stale` are the variables with `ansible_facts` as it was before the task. */
export async function warnOfFreshFacts(
  { task, services }: TaskOnHost,
  keyword: string,
  verdict: boolean,
  stale: Variables,
): Promise<void> {
  const isVerdict = await allHold(task.written, keyword, stale.harmless()).then(
    (other) => other === verdict,
    (error: unknown) => (error instanceof UndefinedError ? false : (unlessUsersFault(error) ?? true)),
  );
  if (isVerdict) return;
  services.events.warn(
    `'${keyword}' reads the facts that this task has returned. Under Ansible, ansible_facts would not hold them yet.`,
    positionOf(task.written, keyword),
  );
}

/** `renamed` are the delegate's variables with the `inventory_hostname` of the task's own host. */
export async function warnOfOwnAddress(
  { run }: PlayBatch,
  name: string,
  template: TemplateText,
  own: Variables,
  renamed: Variables,
): Promise<void> {
  const valueIn = (variables: Variables): Promise<string | undefined> =>
    variables.harmless().templar.render(template).then(str, unlessUsersFault);
  if ((await valueIn(own)) === (await valueIn(renamed))) return;
  run.events.warn(
    `A delegate's ${name} is made from its own inventory_hostname. Ansible would take that of the host that delegates.`,
    template.position,
  );
}
