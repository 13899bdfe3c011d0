import {
  isOfPermissions,
  isOfReport,
  isUntouchedByAnsible,
  isUntouchedByUs,
  ourKindOf,
  outcomeOf,
  said,
} from './findings.ts';
import type { Deliberate, Finding } from './index.ts';

const isUnpackedAgain = ({ phase, theirs, mine }: Finding): boolean =>
  phase === 'second' && theirs.result.changed === true && outcomeOf(mine) === 'ok';

export const transferDifferences: Deliberate[] = [
  {
    modules: ['copy'],
    documented: 'With `force: false` no link replaces what is there',
    parts: true,
    warning: "stays, as 'force' is false",
    covers: (finding) => isOfReport(finding) || isUntouchedByUs(finding) || finding.theirs.result.failed,
  },
  {
    modules: ['copy'],
    documented: 'compared by content although its size and time agree',
    parts: true,
    warning: "has its source's size and time",
    covers: (finding) =>
      isOfReport(finding) || (ourKindOf(finding) === 'f' && !isOfPermissions(finding)) || isUntouchedByAnsible(finding),
  },
  {
    modules: ['copy', 'template'],
    documented: 'A wrong `checksum` fails also where the file is in place',
    parts: true,
    covers: ({ given, mine, answers }) =>
      !given.args.remote_src &&
      said(mine, /does not match the expected checksum/) &&
      !answers.ansible.first.result.failed,
  },
  {
    modules: ['copy'],
    documented: '`content` is refused where Ansible writes a file of a random name',
    parts: true,
    covers: ({ mine, answers }) =>
      said(mine, /can not use content with a dir/) && /\/\.\w{8}$/.test(String(answers.ansible.first.result.dest)),
  },
  {
    modules: ['copy'],
    documented: 'and the group of a setgid folder even if the user is no member',
    parts: true,
    warning: "inherits its folder's group",
    covers: (finding) => said(finding.theirs, /^chgrp failed/),
  },
  {
    modules: ['copy'],
    documented: 'A `src` that is a link to a folder is followed',
    parts: true,
    warning: 'is copied as the directory',
    covers: (finding) => said(finding.theirs, /too many values to unpack/),
  },
  {
    modules: ['copy'],
    documented: 'links are copied as links',
    parts: true,
    warning: 'Ansible would leave out',
    covers: (finding) => isOfReport(finding) || isUntouchedByAnsible(finding) || finding.theirs.result.failed,
  },
  {
    modules: ['copy'],
    documented: 'never by its last link or empty folder',
    covers: ({ given, field, theirs }) =>
      field.startsWith('result.') &&
      !/^result\.(changed|failed)$/.test(field) &&
      given.controllerFiles?.some(({ kind }) => kind === 'directory') &&
      given.controllerFiles.some(
        ({ kind, path }) =>
          kind !== 'file' &&
          path.includes('/') &&
          String(theirs.result.dest ?? theirs.result.path).endsWith(path.slice(path.indexOf('/'))),
      ),
  },
  {
    modules: ['unarchive', 'copy'],
    documented: '`attributes` passes over links',
    parts: true,
    warning: "'attributes' passes over links",
    covers: ({ theirs, mine }) => said(theirs, /chattr failed/) && !mine.result.failed,
  },
  {
    modules: ['copy'],
    documented: '`backup` and `validate` hold for a folder within a host too',
    parts: true,
    warning: "'backup' and 'validate' hold",
    covers: (finding) => isOfReport(finding) || finding.field.endsWith('<varies>') || said(finding.mine, /validate/),
  },
  {
    modules: ['copy'],
    documented: 'A link always gets `owner` and `group`',
    warning: 'gets the owners itself',
    covers: (finding) =>
      !finding.given.args.remote_src && finding.field.endsWith('.owner') && ourKindOf(finding) === 'l',
  },
  {
    modules: ['unarchive'],
    documented: 'Variables in `creates` are expanded',
    parts: true,
    warning: 'Ansible expands no variables in it',
    covers: ({ given, mine }) => String(given.args.creates).includes('$') && mine.result.skipped,
  },
  {
    modules: ['unarchive'],
    documented: 'unpacked into a read-only folder is not unpacked again',
    covers: ({ given, phase, theirs, mine }) =>
      given.user === 'ops' && phase === 'second' && said(theirs, /^failed to unpack/) && outcomeOf(mine) === 'ok',
  },
  {
    modules: ['unarchive'],
    documented: 'A link is unpacked even if nothing else is missing',
    parts: true,
    warning: 'which Ansible may overlook',
    covers: (finding) => finding.field.startsWith('result.') || isUntouchedByAnsible(finding),
  },
  {
    modules: ['unarchive'],
    documented: 'Works in check mode',
    covers: ({ phase, field, theirs }) => phase === 'check' && theirs.result.skipped && field.startsWith('result.'),
  },
  {
    modules: ['unarchive'],
    documented: '`extract_results` has no `cmd`',
    covers: ({ field, theirs }) =>
      field === 'result.extract_results.cmd' || (field === 'result.rc' && said(theirs, /Error executing command/)),
  },
  {
    modules: ['unarchive'],
    documented: 'Does not unpack again what is in place',
    // Ansible takes what it has just unpacked for changed.
    covers: (finding) => isOfReport(finding) && isUnpackedAgain(finding),
  },
  {
    modules: ['unarchive'],
    documented: 'and warns where Ansible would on every run',
    warning: 'will not be unpacked again',
    covers: isUnpackedAgain,
  },
  {
    modules: ['unarchive'],
    documented: 'The files that `-j` takes out of their folders get the attributes',
    parts: true,
    warning: 'that -j puts',
    covers: (finding) => said(finding.theirs, /when accessing exploded file/),
  },
  {
    modules: ['unarchive'],
    documented: 'A `mode` that shuts the user out of a folder is given to what it holds first',
    parts: true,
    warning: 'shuts this user out of',
    covers: ({ given, theirs }) => given.args.mode && said(theirs, /when accessing exploded file/),
  },
  {
    modules: ['copy'],
    documented: 'never changes the mode of its source',
    warning: 'To validate it, Ansible would',
    covers: (finding) =>
      finding.given.args.validate &&
      /^state\.source\.(mode|owner|acl_access)$/.test(finding.field) &&
      isUntouchedByUs(finding),
  },
  {
    modules: ['unarchive'],
    documented: "Leaves an existing folder's mode and owner unless given",
    parts: true,
    warning: 'keeps its mode and owners',
    // What is made in a folder takes its group and ACL, and whether it can be made depends on its mode.
    covers: (finding) => isOfReport(finding) || isOfPermissions(finding) || finding.theirs.result.failed,
  },
];
