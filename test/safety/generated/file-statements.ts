// Statements that change files. Their commands destroy no content: they add to the end of a file, move to a path that
// is free, or remove a file that has just been copied.
import { at, type Draft, type Statement, type Task, UNSTEADY_FOLDER } from './draft.ts';

/** A command that `plan` may run. */
export const ONLY_READS = { changed_when: false, check_mode: false };

function access({ random }: Draft): Task {
  return {
    ...(random.chance(0.3) && { mode: random.pick(['0600', '0640', '0755']) }),
    ...(random.chance(0.15) && { owner: random.pick(['ops', 'root']) }),
  };
}

export function controllerFile(draft: Draft, content: string): string {
  const name = draft.name('source');
  draft.files[name] = content;
  return name;
}

export function edit(draft: Draft, file: string, line = draft.line()): Task {
  const path = at(file);
  const made = { create: true, ...access(draft) };
  const body = draft.random.pick([
    () => ({ copy: { dest: path, content: `${line}\n`, ...access(draft) } }),
    () => ({ copy: { dest: path, src: controllerFile(draft, `${draft.line()}\n`), ...access(draft) } }),
    () => ({ template: { dest: path, src: controllerFile(draft, `{{ inventory_hostname }} ${line}\n`) } }),
    () => ({ lineinfile: { path, line, ...made } }),
    () => ({ lineinfile: { path, regexp: '^setting=', line: `setting=${line}`, ...made } }),
    () => ({ lineinfile: { path, regexp: '^setting=', state: 'absent' } }),
    () => ({ blockinfile: { path, block: `${line}\n${draft.line()}`, ...made } }),
    () => ({ replace: { path, regexp: '^setting=.*', replace: `setting=${line}` }, ignore_errors: true }),
    () => ({ 'community.general.ini_file': { path, section: 'main', option: 'key', value: line } }),
    () => ({ file: { path, state: 'absent' } }),
  ])();
  return draft.task(body, file);
}

export function append(draft: Draft, file: string, keywords: Task = {}, line = draft.line()): Task {
  return draft.task({ shell: `echo ${line} >> ${at(file)}`, ...keywords }, file);
}

export const editFile: Statement = (draft) => [edit(draft, draft.anyFile())];

export const appendByCommand: Statement = (draft) => {
  if (!draft.converges) return [append(draft, draft.anyFile())];
  const file = draft.file('absent');
  return [append(draft, file, { args: { creates: at(file) } })];
};

export const moveByCommand: Statement = (draft) => {
  const [from, to] = [draft.anyFile(), draft.file('absent')];
  const guard = draft.converges || draft.random.chance(0.3) ? { args: { removes: at(from) } } : { ignore_errors: true };
  draft.share(to);
  return [draft.task({ command: `mv ${at(from)} ${at(to)}`, ...guard }, from, to)];
};

export const moveByCopy: Statement = (draft) => {
  const [from, to] = [draft.file('present'), draft.file('maybe')];
  const removal = draft.random.pick([{ command: `rm ${at(from)}` }, { file: { path: at(from), state: 'absent' } }]);
  const found = draft.name('found');
  const copy = draft.task({ copy: { src: at(from), dest: at(to), remote_src: true } }, to);
  draft.share(to);
  return [
    draft.task({ stat: { path: at(from) }, register: found }),
    { when: `${found}.stat.exists`, block: [copy, draft.task(removal, from)] },
  ];
};

export const setAccess: Statement = (draft) => {
  const file = draft.converges ? draft.file('present') : draft.anyFile();
  const body = { file: { path: at(file), mode: '0660', ...access(draft) }, ignore_errors: true };
  return [draft.task(body, file)];
};

export const link: Statement = (draft) => {
  const file = draft.file('maybe');
  if (draft.random.chance(0.3)) draft.start(file, () => ({ symlinkTo: 'elsewhere' }));
  const kind = draft.random.pick(['link', 'link', 'hard']);
  const target = draft.file('present');
  const src = kind === 'hard' ? at(target) : target;
  return [draft.task({ file: { path: at(file), src, state: kind, force: true, follow: false } }, file)];
};

export const makeFolder: Statement = (draft) => {
  const top = draft.name('folder');
  if (draft.random.chance(0.4)) draft.file('present', `${top}/`);
  const make = draft.task({ file: { path: at(`${top}/deep`), state: 'directory', ...access(draft) } }, top);
  const file = `${top}/deep/${draft.name('f')}`;
  return [make, draft.converges || draft.random.chance(0.5) ? edit(draft, file) : append(draft, file)];
};

export const removeFolder: Statement = (draft) => {
  const top = draft.name('folder');
  for (const folder of [`${top}/`, `${top}/deep/`]) draft.file('maybe', folder);
  return [draft.task({ file: { path: at(top), state: 'absent' } }, top)];
};

export const replaceFolder: Statement = (draft) => {
  const [path, to] = [at(UNSTEADY_FOLDER), draft.name('folder')];
  const away = draft.random.pick([{ file: { path, state: 'absent' } }, { command: `mv ${path} ${at(to)}` }]);
  return [draft.task(away, UNSTEADY_FOLDER, to), draft.task({ file: { path, state: 'directory' } }, UNSTEADY_FOLDER)];
};

export const loop: Statement = (draft) => {
  const items = draft.random.several(2, 3, () => draft.line());
  const file = draft.anyFile();
  if (!draft.converges && draft.random.chance(0.5)) return [append(draft, file, { loop: items }, '{{ item }}')];
  if (draft.random.chance(0.5)) {
    return [draft.task({ lineinfile: { path: at(file), line: '{{ item }}', create: true }, loop: items }, file)];
  }
  const files = items.map(() => draft.file('maybe'));
  const copy = { dest: at('{{ item }}'), content: `{{ item }} ${draft.line()}\n` };
  return [draft.task({ copy, loop: files }, ...files)];
};

/** One task with several changes, so that a break can fall between them. */
export const changeTree: Statement = (draft) => {
  const [top, source] = [draft.name('folder'), draft.name('source')];
  draft.start(top, () => ({ folder: true }));
  for (const folder of ['', 'deep/']) {
    const file = draft.file('maybe', `${top}/${folder}`);
    draft.files[source + file.slice(top.length)] = `${draft.line()}\n`;
  }
  const body = draft.random.pick([
    { copy: { src: `${source}/`, dest: at(top), ...access(draft) } },
    { file: { path: at(top), recurse: true, owner: 'ops', mode: 'u=rwX,g=rX,o=' } },
  ]);
  return [draft.task(body, top)];
};

/** The loop's items are gone once it has dealt with them. */
export const removeWhatIsFound: Statement = (draft) => {
  const [top, found] = [draft.name('folder'), draft.name('found')];
  for (const atStart of ['present', 'maybe', 'present'] as const) draft.file(atStart, `${top}/`);
  const removal = draft.random.pick([
    { file: { path: '{{ item }}', state: 'absent' } },
    { command: 'mv {{ item }} {{ item }}.old' },
  ]);
  return [
    draft.task({ find: { paths: at(top), patterns: 'f*_' }, register: found }),
    draft.task({ ...removal, loop: `{{ ${found}.files | map(attribute='path') | sort }}` }, top),
  ];
};
