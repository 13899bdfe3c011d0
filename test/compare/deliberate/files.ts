import { isDeepStrictEqual } from 'node:util';
import type { Json, PhaseAnswer } from '../case.ts';
import type { Deliberate, Finding } from './index.ts';

const EDITING = ['lineinfile', 'blockinfile', 'replace', 'ini_file'];
const DELIVERING = ['copy', 'template', 'assemble'];
const WRITING = [...EDITING, ...DELIVERING, 'file', 'unarchive', 'tempfile'];

const said = ({ result }: PhaseAnswer, pattern: RegExp): boolean => pattern.test(String(result.msg));
const weWarned = ({ answers }: Finding, words: string): boolean =>
  [answers.ours.check, answers.ours.first].some(({ result }) => String(result.warnings).includes(words));
const outcomeOf = ({ result }: PhaseAnswer): string => (result.failed ? 'failed' : result.changed ? 'changed' : 'ok');
const argument = ({ given }: Finding, ...names: string[]): Json | undefined =>
  names.map((name) => given.args[name]).find((value) => value !== undefined);

/** The path that a difference of state is about. */
function pathOf({ field, theirs, mine }: Finding): string | undefined {
  if (!field.startsWith('state.')) return undefined;
  const whole = field.slice('state.'.length);
  return whole in theirs.state || whole in mine.state ? whole : whole.replace(/\.\w+$/, '');
}

function isUntouchedByUs(finding: Finding): boolean {
  const path = pathOf(finding);
  return path !== undefined && isDeepStrictEqual(finding.mine.state[path], finding.answers.ours.check.state[path]);
}

export const fileDifferences: Deliberate[] = [
  {
    modules: [...WRITING, 'synchronize'],
    documented: 'Check mode foretells what the run does',
    covers: ({ phase, field, theirs, mine, answers }) =>
      phase === 'check' &&
      field.startsWith('result.') &&
      outcomeOf(mine) !== outcomeOf(theirs) &&
      outcomeOf(mine) === outcomeOf(answers.ansible.first),
  },
  {
    modules: WRITING,
    documented: 'A write that fails leaves nothing behind',
    parts: true,
    covers: (finding) => finding.theirs.result.failed && finding.mine.result.failed && isUntouchedByUs(finding),
  },
  {
    modules: WRITING,
    documented: '`attributes` is changed only if a flag is',
    covers: (finding) =>
      argument(finding, 'attributes', 'attr') &&
      /^result\.(changed|msg|diff)\b/.test(finding.field) &&
      finding.theirs.result.changed &&
      (!finding.mine.result.changed || finding.field !== 'result.changed'),
  },
  {
    modules: EDITING,
    documented: 'Keep bytes that are not UTF-8',
    parts: true,
    covers: ({ theirs }) => said(theirs, /codec can't decode/),
  },
  {
    modules: EDITING,
    documented: 'the owners and mode go to the file that a link leads to',
    parts: true,
    covers: (finding) => weWarned(finding, 'is a link. The owners and mode'),
  },
  {
    modules: ['blockinfile'],
    documented: 'block markers are found with CRLF',
    parts: true,
    covers: (finding) => weWarned(finding, 'Ansible would not have found it'),
  },
  {
    modules: DELIVERING,
    documented: '`src` is the source, and not a temporary copy of it',
    covers: ({ field, ansible }) =>
      /^result\.(src|diff\.(\d+\.)?after_header)$/.test(field) && String(ansible).includes('/.ansible/tmp/'),
  },
];
