// Statements that steer a play: handlers, registered results, blocks, includes, roles and delegation.
import { at, type Draft, type Statement, type Task, toYaml } from './draft.ts';
import {
  append,
  appendByCommand,
  changeTree,
  controllerFile,
  edit,
  editFile,
  link,
  loop,
  makeFolder,
  moveByCommand,
  moveByCopy,
  ONLY_READS,
  removeFolder,
  removeWhatIsFound,
  replaceFolder,
  setAccess,
} from './file-statements.ts';
import type { Weighted } from './random.ts';
import { generatedValue, secretUse } from './secret-statements.ts';

/** The handler's command has no guard, so it shows whether it ran once, twice or never. */
const notify: Statement = (draft) => {
  if (draft.handlers.length === 0 || draft.random.chance(0.5)) {
    const file = draft.file('maybe');
    draft.handlers.push(draft.random.chance(0.7) ? append(draft, file) : edit(draft, file));
  }
  const [task] = draft.random.pick([editFile, editFile, loop])(draft);
  return [{ ...task, notify: draft.random.pick(draft.handlers).name }];
};

const actOnChange: Statement = (draft) => {
  const result = draft.name('result');
  const when = `${result} is defined and ${result} is changed`;
  draft.postponed.push(append(draft, draft.file('maybe'), { when }));
  return [{ ...edit(draft, draft.anyFile()), register: result }];
};

/** In a play that does not converge, the file that was read may have changed by the time the fact is used. */
const rememberContent: Statement = (draft) => {
  const [result, fact, file] = [draft.name('result'), draft.name('fact'), draft.file('maybe')];
  const read = draft.converges ? draft.file('present') : draft.anyFile();
  const content = `${draft.line()} {{ ${fact} | default('unset') }}\n`;
  draft.postponed.push(draft.task({ copy: { dest: at(file), content } }, file));
  return [
    draft.task({ command: `cat ${at(read)}`, register: result, failed_when: false, ...ONLY_READS }),
    draft.task({ set_fact: { [fact]: `{{ ${result}.stdout_lines | join('+') }}` } }),
  ];
};

function failure(draft: Draft): Task {
  const missing = at(draft.name('missing'));
  return draft.task(
    draft.random.pick([
      { fail: { msg: 'as planned' } },
      { command: 'false', ...ONLY_READS },
      { lineinfile: { path: missing, line: 'never' } },
    ]),
  );
}

const ignoredFailure: Statement = (draft) => [{ ...failure(draft), ignore_errors: true }];

function noteFailure(draft: Draft): Task {
  const file = draft.file('maybe');
  return draft.task({ copy: { dest: at(file), content: '{{ ansible_failed_task.name }}\n' } }, file);
}

const block: Statement = (draft) => {
  const fails = draft.random.chance(0.7);
  const part = () => (draft.random.chance(0.12) ? block : simpleTasks)(draft);
  const work = part();
  const neverReached = fails ? [failure(draft), append(draft, draft.file('absent'))] : [];
  return [
    {
      block: [...work, ...neverReached],
      ...(fails && { rescue: [...part(), ...(draft.random.chance(0.3) ? [noteFailure(draft)] : [])] }),
      ...((!fails || draft.random.chance(0.4)) && { always: simpleTasks(draft) }),
    },
  ];
};

export function included(draft: Draft, tasks: Task[], keywords: Task = {}): Task {
  return draft.task({ include_tasks: controllerFile(draft, toYaml(tasks)), ...keywords });
}

const include: Statement = (draft) => {
  if (draft.converges || draft.random.chance(0.5))
    return [included(draft, draft.random.pick([block, simpleTasks])(draft))];
  const task = append(draft, draft.anyFile(), {}, '{{ part }}');
  return [included(draft, [task], { loop: [draft.line(), draft.line()], loop_control: { loop_var: 'part' } })];
};

const role: Statement = (draft) => {
  const name = draft.name('role');
  const handler = append(draft, draft.file('maybe'));
  const notifying = { ...edit(draft, draft.anyFile()), notify: handler.name };
  draft.files[`roles/${name}/handlers/main.yml`] = toYaml([handler]);
  draft.files[`roles/${name}/tasks/main.yml`] = toYaml([notifying, ...simpleTasks(draft)]);
  return [draft.task({ [draft.random.pick(['include_role', 'import_role'])]: { name } })];
};

/** Each attempt adds a line, and the second succeeds. */
const retry: Statement = (draft) => {
  const [file, result] = [draft.file('absent'), draft.name('result')];
  const shell = `echo ${draft.line()} >> ${at(file)}; wc -l < ${at(file)}`;
  return [draft.task({ shell, register: result, until: `${result}.stdout | int > 1`, retries: 3, delay: 0 }, file)];
};

/** Each host has a file of its own on the last one, since they come in any order. */
const delegate: Statement = (draft) => {
  const folder = draft.name('folder');
  draft.start(folder, () => ({ folder: true }));
  const path = at(`${folder}/{{ inventory_hostname }}`);
  const body = draft.random.pick([
    { copy: { dest: path, content: `${draft.line()}\n` } },
    { shell: `echo ${draft.line()} >> ${path}`, ...(draft.converges && { args: { creates: path } }) },
  ]);
  return [draft.task({ ...body, delegate_to: '{{ groups.all | last }}' }, folder)];
};

const runOnce: Statement = (draft) => {
  const [count, file, result] = [draft.file('absent'), draft.file('maybe'), draft.name('result')];
  const shell = `echo ${draft.line()} >> ${at(count)}; wc -l < ${at(count)}`;
  const content = `${draft.line()} {{ ${result}.stdout }}\n`;
  draft.postponed.push(draft.task({ copy: { dest: at(file), content } }, file));
  return [draft.task({ shell, register: result, run_once: true, delegate_to: '{{ groups.all | first }}' }, count)];
};

const SIMPLE: Weighted<Statement> = [
  [6, editFile],
  [3, appendByCommand],
  [2, moveByCommand],
  [1, moveByCopy],
  [1, setAccess],
  [1, link],
  [1, makeFolder],
  [1, removeFolder],
  [1, changeTree],
  [1, removeWhatIsFound],
  [2, loop],
  [3, notify],
  [1, actOnChange],
  [1, rememberContent],
  [1, ignoredFailure],
  [2, secretUse],
];

export function simpleTasks(draft: Draft): Task[] {
  return draft.random.weighted(SIMPLE)(draft);
}

export const anyStatement: Statement = (draft) =>
  draft.random.weighted<Statement>([
    [12, simpleTasks],
    [3, block],
    [1, include],
    [1, role],
    [draft.converges ? 0 : 1, retry],
    [draft.starts.length > 1 ? 2 : 0, delegate],
    [draft.starts.length > 1 && !draft.converges && !draft.isFree ? 3 : 0, runOnce],
    [draft.handlers.length > 0 ? 2 : 0, () => [{ meta: 'flush_handlers' }]],
    [draft.converges ? 0 : 1, replaceFolder],
    [draft.converges ? 0 : 2, generatedValue],
  ])(draft);
