import { PHASES } from '../case.ts';
import { argument, isOfPermissions, isUntouchedByUs, outcomeOf, pathOf, said } from './findings.ts';
import type { Deliberate, Finding } from './index.ts';

const EDITING = ['lineinfile', 'blockinfile', 'replace', 'ini_file'];
const DELIVERING = ['copy', 'template', 'assemble'];
const DOWNLOADING = ['get_url', 'uri'];
const WRITING = [...EDITING, ...DELIVERING, ...DOWNLOADING, 'file', 'unarchive', 'tempfile'];

/** What follows from other content. Whether the task fails does so only if a validator reads it. */
const isOfContent = ({ field, given }: Finding): boolean => field !== 'result.failed' || 'validate' in given.args;
const neitherFailed = ({ theirs, mine }: Finding): boolean => !theirs.result.failed && !mine.result.failed;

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
    modules: [...EDITING, ...DOWNLOADING, 'assemble'],
    documented: 'The owners and mode go to the file that a link leads to',
    parts: true,
    warning: 'is a link. The owners and mode',
    covers: (finding) =>
      isOfPermissions(finding) ||
      /^result\.(changed|msg|diff\.1)\b/.test(finding.field) ||
      // Ansible gives the owners to the link, and only one side may be allowed to.
      said(finding.theirs, /^ch(own|grp|attr) failed/) ||
      said(finding.mine, /^Could not (set the attributes|write).* ch(own|mod): /),
  },
  {
    modules: ['blockinfile'],
    documented: 'block markers are found with CRLF',
    parts: true,
    warning: 'Ansible would not have found it',
    covers: (finding) => isOfContent(finding),
  },
  {
    modules: [...EDITING, ...DELIVERING, ...DOWNLOADING],
    documented: "A new file inherits its folder's default ACL",
    warning: "inherits its folder's default ACL",
    covers: (finding) => finding.field.endsWith('.acl_access') && finding.ansible === undefined,
  },
  {
    modules: [...EDITING, ...DELIVERING, ...DOWNLOADING],
    documented: "keeps its mode when an ordinary user replaces another's",
    parts: true,
    warning: 'to whom this user cannot give a file',
    covers: (finding) => isOfPermissions(finding) || /^result\.(msg|diff\.1\.(before|after).*)$/.test(finding.field),
  },
  {
    modules: [...EDITING, ...DELIVERING, ...DOWNLOADING],
    documented: 'and the group of a setgid folder even if the user is no member',
    parts: true,
    warning: "inherits its folder's group",
    covers: (finding) => isOfPermissions(finding) || /^result\.(msg|diff\.1\.(before|after).*)$/.test(finding.field),
  },
  {
    modules: ['lineinfile'],
    documented: 'A last line without a line break is not joined to a new one',
    parts: true,
    warning: 'would join the new line',
    covers: (finding) => /\.(content|diff\.0\.after)$/.test(finding.field),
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
    modules: WRITING,
    documented: 'Check mode foretells what the run does',
    // Ansible's forgets that a change of owners clears setuid, before a symbolic mode is worked out.
    covers: ({ phase, field, ours, answers }) =>
      phase === 'check' &&
      /^result\.diff\.(\d\.)?(before|after)\.mode$/.test(field) &&
      [answers.ansible.first.result.mode, undefined].includes(field.endsWith('after.mode') ? ours : undefined) &&
      Number.parseInt(String(answers.ansible.check.result.mode), 8) >= 0o2000,
  },
  {
    modules: ['assemble'],
    documented: 'Check mode runs no `validate`',
    covers: ({ phase, field, theirs }) =>
      phase === 'check' && (said(theirs, /validate/) || /^result\.(validation|backup_file)/.test(field)),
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
    warning: 'has alternatives',
    covers: (finding) => isOfContent(finding) || said(finding.theirs, /NoneType/),
  },
  {
    modules: ['ini_file'],
    documented: 'With a value, `allow_no_value` adds no second line without one',
    parts: true,
    warning: "'allow_no_value' has no effect",
    covers: (finding) => neitherFailed(finding),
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
    warning: 'all the same',
    covers: (finding) => finding.theirs.state[pathOf(finding) ?? '']?.kind === 'd' && !finding.ours,
  },
  {
    modules: ['template'],
    documented: '`newline_sequence` holds for a file without tags too',
    parts: true,
    warning: 'has no tags',
    covers: (finding) => isOfContent(finding),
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
    // Each run that failed has made one.
    covers: (finding) =>
      finding.field.endsWith('.links') &&
      Number(finding.ours) - Number(finding.ansible) <= PHASES.indexOf(finding.phase) &&
      Number(finding.ours) > Number(finding.ansible) &&
      finding.mine.result.failed,
  },
  {
    modules: ['file'],
    documented: 'Sets the times of a folder whose parents it has to make',
    parts: true,
    warning: 'whose parent is missing',
    covers: (finding) => said(finding.theirs, /^Error while updating/),
  },
  {
    modules: ['file'],
    documented: '`recurse` sets no times through links',
    parts: true,
    warning: 'get no times',
    covers: (finding) =>
      said(finding.theirs, /^Error while updating .*Errno 2/) || /^state\..*\.[am]time$/.test(finding.field),
  },
  {
    modules: ['file'],
    documented: 'A file is not taken for a folder because its path ends in `/`',
    covers: ({ theirs, mine }) =>
      !theirs.result.failed && said(mine, /^Could not create the directory .*\/: .*File exists/),
  },
  {
    modules: ['ini_file'],
    documented: "Removing the lines before the first section keeps that section's heading",
    parts: true,
    warning: 'would remove its heading too',
    covers: (finding) => isOfContent(finding) && !isOfPermissions(finding),
  },
  {
    modules: ['ini_file'],
    documented: 'and makes no missing file',
    parts: true,
    warning: 'would make an empty file',
    covers: (finding) => outcomeOf(finding.mine) === 'ok' && (finding.field.startsWith('result.') || !finding.ours),
  },
  {
    modules: ['ini_file'],
    documented: 'Check mode foretells what the run does',
    // Ansible's leaves out the owners, which its run then tries to change.
    covers: ({ phase, field, ours, answers }) =>
      phase === 'check' && field === 'result.changed' && ours && said(answers.ansible.first, /^ch(own|grp|mod) failed/),
  },
  {
    modules: ['uri'],
    documented: '`unsafe_writes` takes effect',
    parts: true,
    warning: "Ansible's uri ignores it",
    covers: ({ theirs, mine }) => said(theirs, /not writable/) && !mine.result.failed,
  },
  {
    modules: ['ini_file'],
    documented: '`unsafe_writes` takes effect',
    parts: true,
    covers: ({ given, theirs, mine }) =>
      given.args.unsafe_writes && said(theirs, /^Task failed: .*not writable/) && !mine.result.failed,
  },
  {
    modules: ['tempfile'],
    documented: "Returns a folder's absolute path",
    covers: ({ field, ansible }) => field === 'result.path' && !String(ansible).startsWith('@DIR@'),
  },
  {
    modules: ['fetch'],
    documented: 'Expands variables in `src` for the transfer too',
    parts: true,
    warning: 'would not expand the variables',
    covers: (finding) => finding.theirs.result.failed || /^(result\.dest$|state\.controller:)/.test(finding.field),
  },
  {
    modules: ['fetch'],
    documented: 'loses its setuid, setgid and sticky bits',
    warning: 'loses its setuid',
    covers: ({ field, ansible, ours }) =>
      /^state\.controller:.*\.mode$/.test(field) && String(ansible).slice(1) === ours,
  },
  {
    modules: ['assemble'],
    documented: 'Replaces a file that the user may not read',
    parts: true,
    covers: ({ given, theirs, mine }) =>
      given.user === 'ops' && said(theirs, /^Task failed: .*Errno 13.*\/etc\//) && !mine.result.failed,
  },
  {
    modules: ['assemble'],
    documented: 'takes any bytes from `validate`',
    covers: ({ field, given, theirs }) =>
      field.startsWith('result.') && given.args.validate && said(theirs, /invalid UTF8/),
  },
  {
    modules: ['find'],
    documented: 'A pattern that is no regular expression is an error',
    covers: ({ mine }) => said(mine, /invalid regular expression/),
  },
  {
    modules: ['file'],
    documented: 'A hard link to a symbolic link is made to what that leads to',
    parts: true,
    warning: 'follow from the wrong folder',
    covers: ({ theirs }) => said(theirs, /^Error while (linking|replacing): .Errno 2. .* b'real'/),
  },
  {
    modules: ['file'],
    documented: 'or takes the link itself',
    parts: true,
    warning: 'would take the link itself',
    covers: ({ mine }) => !mine.result.failed,
  },
  {
    modules: ['file'],
    documented: 'A path that may not be examined is an error',
    parts: true,
    covers: (finding) =>
      finding.given.args.recurse &&
      said(finding.mine, /^Could not list all of .*Permission denied/) &&
      (finding.field.startsWith('result.') || isUntouchedByUs(finding)),
  },
  {
    modules: ['file'],
    documented: 'A `recurse` that fails may have reached other paths',
    parts: true,
    covers: ({ given, field, theirs, mine }) =>
      given.args.recurse &&
      /^state\..*\.(mode|owner|acl_access|flags|[am]time)$/.test(field) &&
      [theirs, mine].every((answer) => said(answer, /Operation not permitted/)),
  },
  {
    modules: ['file'],
    documented: 'a link gets a second name only once',
    warning: 'link it anew on every run',
    covers: ({ phase, field, ours }) =>
      phase === 'second' && (/^result\.(changed|diff)\b/.test(field) || (field.endsWith('.tmp') && !ours)),
  },
  {
    modules: ['file'],
    documented: 'Check mode foretells what the run does',
    // Ansible's shows a new mode for a link, which Linux does not give one.
    covers: ({ phase, field, ours, answers }) =>
      phase === 'check' &&
      /^result\.diff\.\w+\.mode$/.test(field) &&
      !ours &&
      answers.ansible.first.result.state === 'link',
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
    documented: 'Takes `async`, which Ansible refuses',
    parts: true,
    covers: ({ theirs }) => said(theirs, /does not support async/),
  },
  {
    modules: ['synchronize'],
    documented: 'Refuses `delete` if a variable in the far path is empty, or has another value',
    parts: true,
    covers: (finding) =>
      /delete|--del\b/.test(JSON.stringify(finding.given.args)) &&
      said(finding.mine, /wrong folder to delete by/) &&
      (finding.field.startsWith('result.') || isUntouchedByUs(finding)),
  },
  {
    modules: ['synchronize'],
    documented: 'With `link_dest` it is changed whenever rsync changes something',
    covers: ({ given, field }) => given.args.link_dest && /^result\.(changed|msg|stdout_lines|diff)\b/.test(field),
  },
  {
    modules: [...DELIVERING, 'unarchive'],
    documented: '`src` is the source, and not a temporary copy of it',
    covers: ({ field, ansible }) =>
      /^result\.(src|diff\.(\d+\.)?after_header)$/.test(field) && String(ansible).includes('/.ansible/tmp/'),
  },
];
