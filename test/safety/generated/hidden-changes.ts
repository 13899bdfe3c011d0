import { at, type Statement, type Task } from './draft.ts';
import { append, ONLY_READS } from './file-statements.ts';
import { included } from './statements.ts';

/** Changes the host on every run, in a way that check mode does not show. */
export const hiddenChange: Statement = (draft) => {
  const [file, result] = [draft.file('present'), draft.name('result')];
  const grow = { copy: { dest: at(file), content: `{{ ${result}.stdout }}+` }, when: `${result}.stdout != ''` };
  const read = (keywords: Task) => draft.task({ command: `cat ${at(file)}`, register: result, ...keywords });
  return draft.random.pick([
    () => [read({ changed_when: false }), draft.task(grow, file)],
    () => [read(ONLY_READS), draft.task({ ...grow, changed_when: false }, file)],
    () => [read(ONLY_READS), draft.task({ ...grow, when: 'not ansible_check_mode' }, file)],
    () => [append(draft, file)],
    () => [included(draft, [append(draft, file)], { when: 'not ansible_check_mode' })],
    () => [draft.task({ file: { path: at(file), state: 'touch' }, changed_when: false }, file)],
  ])();
};
