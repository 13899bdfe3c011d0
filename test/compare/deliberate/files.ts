import { posix } from 'node:path';
import type { Json } from '../case.ts';
import { argument, isUntouchedByUs, outcomeOf, pathOf, said, weWarned } from './findings.ts';
import type { Deliberate } from './index.ts';

const EDITING = ['lineinfile', 'blockinfile', 'replace', 'ini_file'];
const DELIVERING = ['copy', 'template', 'assemble'];
const WRITING = [...EDITING, ...DELIVERING, 'file', 'unarchive', 'tempfile'];

export const fileDifferences: Deliberate[] = [
  {
    modules: [...WRITING, 'synchronize', 'get_url', 'uri'],
    documented: 'Check mode foretells what the run does',
    covers: ({ phase, field, theirs, mine, answers }) =>
      phase === 'check' &&
      field.startsWith('result.') &&
      outcomeOf(mine) !== outcomeOf(theirs) &&
      outcomeOf(mine) === outcomeOf(answers.ansible.first),
  },
  {
    modules: [...WRITING, 'get_url', 'uri'],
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
    modules: [...EDITING, ...DELIVERING, 'get_url', 'uri'],
    documented: "A new file inherits its folder's default ACL",
    covers: (finding) =>
      finding.field.endsWith('.acl_access') &&
      finding.ansible === undefined &&
      finding.mine.state[posix.dirname(pathOf(finding) ?? '')]?.acl_default,
  },
  {
    modules: [...EDITING, ...DELIVERING],
    documented: "keeps its mode when an ordinary user replaces another's",
    parts: true,
    covers: (finding) =>
      finding.given.user === 'ops' &&
      /^(state\..*\.(mode|owner|acl_access)|result\.(mode|gid|group|msg|diff\.1\.(before|after).*))$/.test(
        finding.field,
      ) &&
      Object.entries(finding.answers.ours.check.state).some(
        ([path, { owner }]) => owner !== '4200:4200' && finding.theirs.state[path]?.mtime === 'now',
      ),
  },
  {
    modules: ['assemble'],
    documented: 'Check mode runs no `validate`',
    covers: ({ phase, field, theirs }) =>
      phase === 'check' && (said(theirs, /validate/) || /^result\.(validation|backup_file)/.test(field)),
  },
  {
    modules: ['copy', 'template'],
    documented: 'A `diff` has no texts if one side is binary',
    covers: ({ field, theirs }) =>
      field.startsWith('result.diff.0.') && /_binary/.test(JSON.stringify(theirs.result.diff)),
  },
  {
    modules: ['file'],
    documented: "The `diff` of a link that is made has only the link's own change",
    covers: ({ phase, field, given }) =>
      phase === 'check' && given.args.src && /^result\.diff\.\w+\.(owner|group|mode|attributes|[am]time)$/.test(field),
  },
  {
    modules: [...EDITING, ...DELIVERING],
    documented: '`unsafe_writes` also serves in a folder that the user may not write to',
    parts: true,
    covers: ({ given, theirs, mine }) =>
      given.args.unsafe_writes && said(theirs, /not writable/) && !mine.result.failed,
  },
  {
    modules: ['assemble'],
    documented: 'Refuses a folder as `dest`',
    parts: true,
    covers: ({ mine, theirs }) => said(mine, /it is a directory/) && String(theirs.result.dest).endsWith('/src'),
  },
  {
    modules: ['replace'],
    documented: 'An alternative in `after` or `before` stays within that pattern',
    parts: true,
    covers: (finding) => weWarned(finding, 'has alternatives'),
  },
  {
    modules: ['ini_file'],
    documented: 'With a value, `allow_no_value` adds no second line without one',
    parts: true,
    covers: (finding) => weWarned(finding, "'allow_no_value' has no effect"),
  },
  {
    modules: ['ini_file'],
    documented: 'A value without an `option` adds only the section',
    parts: true,
    covers: ({ given, theirs }) => !given.args.option && said(theirs, /NoneType/),
  },
  {
    modules: ['ini_file'],
    documented: 'Fails where Ansible makes up a section',
    parts: true,
    covers: ({ mine }) => said(mine, /before the first section do not have/),
  },
  {
    modules: ['ini_file'],
    documented: 'Makes no folder for a file that it does not write',
    covers: ({ ansible, ours, mine, field }) =>
      field.startsWith('state.') && (ansible as Record<string, Json>)?.kind === 'd' && !ours && !mine.result.changed,
  },
  {
    modules: ['template'],
    documented: '`newline_sequence` holds for a file without tags too, and adds no line',
    parts: true,
    covers: (finding) =>
      weWarned(finding, 'has no tags') ||
      // Ansible does not recognise a carriage return as the line break that the result already ends in.
      (/^(\r|\\r)$/.test(String(finding.given.args.newline_sequence)) &&
        /\.(after|content|md5sum|checksum|size)$/.test(finding.field)),
  },
  {
    modules: ['copy', 'template'],
    documented: 'A link to a folder as `dest` counts as that folder',
    covers: (finding) =>
      /^result\.(md5sum|src|path|diff)\b/.test(finding.field) &&
      finding.given.files?.some(
        ({ kind, path }) => kind === 'link' && String(finding.given.args.dest).replace(/\/$/, '').endsWith(path),
      ) &&
      finding.given.files.some(({ kind, path }) => kind === 'directory' && path.endsWith('/real')),
  },
  {
    modules: WRITING,
    documented: 'but for its undo copy, which may be a hard link',
    covers: ({ field, ansible, ours, mine }) =>
      mine.result.failed && field.endsWith('.links') && ours === Number(ansible) + 1,
  },
  {
    modules: ['file'],
    documented: 'Sets the times of a folder whose parents it has to make',
    parts: true,
    covers: ({ given, theirs }) => given.args.state === 'directory' && said(theirs, /^Error while updating .*Errno 2/),
  },
  {
    modules: ['file'],
    documented: 'A file is not taken for a folder because its path ends in `/`',
    covers: ({ theirs, mine }) =>
      !theirs.result.failed && said(mine, /^Could not create the directory .*\/: .*File exists/),
  },
  {
    modules: ['ini_file'],
    documented: 'Removing lines that are not there is no change',
    covers: ({ given: { args }, field, theirs, mine }) =>
      args.state === 'absent' &&
      !args.section &&
      !args.option &&
      theirs.result.changed &&
      outcomeOf(mine) === 'ok' &&
      !field.endsWith('.content'),
  },
  {
    modules: ['fetch'],
    documented: 'Expands variables in `src` for the transfer too',
    parts: true,
    covers: ({ given }) => String(given.args.src).includes('$'),
  },
  {
    modules: ['find'],
    documented: 'A pattern that is no regular expression is an error',
    covers: ({ mine }) => said(mine, /invalid regular expression/),
  },
  {
    modules: ['file'],
    documented: 'A hard link to a relative symbolic link is made to what that leads to',
    parts: true,
    covers: ({ theirs }) => said(theirs, /^Error while (linking|replacing): .Errno 2. .* b'real'/),
  },
  {
    modules: ['find'],
    documented: 'goes on past a file that it cannot read',
    covers: ({ theirs, mine }) =>
      [theirs, mine].every(({ result }) =>
        /encoding error|Permission denied/.test(JSON.stringify(result.skipped_paths)),
      ),
  },
  {
    modules: [...WRITING, 'fetch', 'find'],
    documented: 'A path that may not be examined is an error, never taken for absent',
    covers: ({ field, theirs, mine }) =>
      field.startsWith('result.') &&
      (!theirs.result.failed || field === 'result.rc') &&
      said(mine, /^Could not examine .*Permission denied/),
  },
  {
    modules: ['synchronize'],
    documented: 'With `link_dest` it is changed whenever rsync changes something',
    covers: ({ given, field }) => given.args.link_dest && /^result\.(changed|msg|stdout_lines|diff)\b/.test(field),
  },
  {
    modules: ['synchronize'],
    documented: "Variables in the host's path are the host's",
    parts: true,
    covers: ({ given: { args } }) => String(args.mode === 'pull' ? args.src : args.dest).includes('$'),
  },
  {
    modules: [...DELIVERING, 'unarchive'],
    documented: '`src` is the source, and not a temporary copy of it',
    covers: ({ field, ansible }) =>
      /^result\.(src|diff\.(\d+\.)?after_header)$/.test(field) && String(ansible).includes('/.ansible/tmp/'),
  },
];
