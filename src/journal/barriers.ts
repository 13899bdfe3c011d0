import type { Barrier } from '../host/undo/contract.ts';
import { sequenceAt } from '../host/undo/record.ts';
import type { ResultRecord } from './format.ts';
import type { Journal } from './store.ts';

/** A step that did change something, or may have. */
export interface TakenBarrier extends Barrier {
  readonly name: string;
  readonly wasCutShort: boolean;
}

/** Modules whose steps neither use up a file nor leave anything behind that needs one. */
const HARMLESS_MODULES =
  /^(ansible\.(builtin|posix|legacy)\.|community\.general\.|kubernetes\.core\.)?(service|systemd|systemd_service|sysctl|modprobe|hostname|reboot|mount|fetch|async_status|k8s_drain|helm_repository)$/;
const HARMLESS_STEPS = /^update the package (lists|metadata)$/;
/** Without a shell to redirect them, these programs cannot write. */
const READING_PROGRAMS = /^run (\/usr)?(\/bin\/)?(test|true|false|ls|cat|grep|stat|echo|sleep)$/;
/** Modules that store a record of each change before they make it. */
const UNDOABLE_MODULES =
  /(^|\.)(file|copy|template|lineinfile|blockinfile|replace|ini_file|assemble|unarchive|get_url|tempfile|k8s)$/;
const KUBEADM_OF_RELEASE = 'run the script run-kubeadm.sh';
const KUBEADM_ADVICE = 'To take the host out again, run deployctl.cluster.remove-node.';

/** Whether what came before the step can be undone whatever the step did. */
export function isHarmless({ cause, module, text }: Barrier): boolean {
  if (cause !== 'change') return false;
  const onlyReads = /^(ansible\.builtin\.)?command$/.test(module) && READING_PROGRAMS.test(text);
  return onlyReads || HARMLESS_MODULES.test(module) || HARMLESS_STEPS.test(text);
}

/** What a step did to which service, if it was such a step. */
export function serviceStepOf({
  cause,
  text,
}: Barrier): { readonly action: string; readonly service: string } | undefined {
  const [, action, service] = (cause === 'change' && /^(\w+) service (\S+)$/.exec(text)) || [];
  return action && service ? { action, service } : undefined;
}

function tookEffect(result: ResultRecord | undefined): boolean {
  return result?.status !== 'ok' && result?.status !== 'skipped';
}

/** Release 0.1.0 noted no barriers, and its roles marked nothing. Its results say nearly as much, by the same clock. */
function inferredBarriers(journal: Journal): Barrier[] {
  const modules = new Map(journal.all('task').map(({ id, action }) => [id, action]));
  const results = journal.all('result');
  const ended = results.flatMap(({ task, host, delegate, at, changes }) =>
    changes
      .filter(({ kind }) => kind === 'command' || kind === 'system')
      .map(({ summary }): Barrier => {
        const place = {
          task,
          host,
          delegate,
          sequence: sequenceAt(journal.header.started + at),
          module: modules.get(task) ?? '',
        };
        const isMark = summary === KUBEADM_OF_RELEASE;
        return { ...place, cause: isMark ? 'mark' : 'change', text: isMark ? KUBEADM_ADVICE : summary };
      }),
  );
  const finished = new Set(results.flatMap(({ task, host }) => [`${task} ${host}`, `${task} `]));
  const everyHost = [...new Set(journal.all('access').map(({ host }) => host))];
  const cutShort = journal.all('changing').flatMap(({ task, host }) => {
    const module = modules.get(task);
    if (module === undefined || UNDOABLE_MODULES.test(module) || finished.has(`${task} ${host}`)) return [];
    const sequence = sequenceAt(journal.header.started + (results.at(-1)?.at ?? 0) + 1);
    return (host ? [host] : everyHost).map(
      (each): Barrier => ({ cause: 'change', task, host: each, sequence, module, text: '' }),
    );
  });
  return [...ended, ...cutShort];
}

/** The run's steps that a rollback cannot take back, in order, without those whose task then reported no change. */
export function barriersOf(journal: Journal): TakenBarrier[] {
  const names = new Map(journal.all('task').map(({ id, name }) => [id, name]));
  const results = new Map(journal.all('result').map((result) => [`${result.task} ${result.host}`, result]));
  return (journal.header.notesBarriers ? journal.all('barrier') : inferredBarriers(journal)).flatMap((barrier) => {
    const result = results.get(`${barrier.task} ${barrier.host}`);
    return barrier.isCertain || tookEffect(result)
      ? [{ ...barrier, name: names.get(barrier.task) ?? barrier.module, wasCutShort: !result }]
      : [];
  });
}

export function describeBarrier({ name, text, cause, wasCutShort }: TakenBarrier): string {
  if (wasCutShort) return `${name}: it was cut short, so a command in it may have run`;
  return text && cause !== 'mark' ? `${name}: ${text}` : name;
}
