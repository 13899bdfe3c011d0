// Statements that fail their host during an outage.
import { at, type Draft, type Statement, type Task } from './draft.ts';
import { append, edit, ONLY_READS } from './file-statements.ts';
import { OUTAGE } from './hosts.ts';
import { included, simpleTasks } from './statements.ts';

function healthCheck(draft: Draft): Task {
  return draft.task({ command: `test ! -e ${OUTAGE}`, ...ONLY_READS });
}

/** The rescue reverses all that the block did. */
const revertedDeployment: Statement = (draft) => {
  const [file, saved] = [draft.file('present'), draft.file('absent')];
  // As in Ansible, a copy with `remote_src` does not keep the mode and owner of the file that it replaces.
  draft.start(file, () => ({ content: `${file} at first\n` }));
  const copy = (from: string, to: string) =>
    draft.task({ copy: { src: at(from), dest: at(to), remote_src: true } }, to);
  const deploy = draft.task({ copy: { dest: at(file), content: `${draft.line()}\n` } }, file);
  const deployment = draft.random.chance(0.6) ? deploy : append(draft, file);
  return [
    copy(file, saved),
    { block: [deployment, healthCheck(draft)], rescue: [copy(saved, file), draft.task({ fail: { msg: 'reverted' } })] },
  ];
};

/** `always` removes what the rest of the block needs. */
const workInScratchFolder: Statement = (draft) => {
  const [folder, file] = [draft.name('folder'), draft.file('maybe')];
  const work = `${folder}/work`;
  const block = [
    draft.task({ file: { path: at(folder), state: 'directory' } }, folder),
    draft.task({ lineinfile: { path: at(work), line: draft.line(), create: true } }, work),
    healthCheck(draft),
    draft.task({ copy: { src: at(work), dest: at(file), remote_src: true } }, file),
  ];
  return [{ block, always: [draft.task({ file: { path: at(folder), state: 'absent' } }, folder)] }];
};

const loopWithFailingItem: Statement = (draft) => {
  const files = [draft.file('maybe'), draft.file('maybe'), draft.file('maybe')];
  const shell = `test {{ item }} != ${files[1]} -o ! -e ${OUTAGE} && echo ${draft.line()} >> ${at('{{ item }}')}`;
  return [draft.task({ shell, loop: files }, ...files)];
};

const failingHandler: Statement = (draft) => {
  const [topic, file] = [draft.name('topic'), draft.file('maybe')];
  const handlers = [append(draft, draft.file('maybe')), healthCheck(draft), append(draft, draft.file('maybe'))];
  draft.handlers.push(...handlers.map((handler) => ({ ...handler, listen: topic })));
  return [draft.task({ copy: { dest: at(file), content: `${draft.line()}\n` }, notify: topic }, file)];
};

/** The rescue changes nothing that the block needs, but the block starts again from its top. */
const failingInnerBlock: Statement = (draft) => {
  const note = draft.task({ debug: { msg: 'cleaning up' } });
  const inner = { block: [edit(draft, draft.file('maybe')), healthCheck(draft)], always: [note] };
  return [{ block: [inner, ...simpleTasks(draft)], rescue: [draft.task({ fail: { msg: 'given up' } })] }];
};

/** Once the outage is over, the play can still end as if there had been none. */
export const outageFailure: Statement = (draft) =>
  draft.random.weighted<Statement>([
    [2, () => [healthCheck(draft)]],
    [1, () => [included(draft, [...simpleTasks(draft), healthCheck(draft)])]],
    [1, failingHandler],
    [1, failingInnerBlock],
    [draft.converges ? 0 : 4, revertedDeployment],
    [draft.converges ? 0 : 3, workInScratchFolder],
    [draft.converges ? 0 : 2, loopWithFailingItem],
  ])(draft);
