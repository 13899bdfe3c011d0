import { isUntouchedByUs, outcomeOf, pathOf, said, weWarned } from './findings.ts';
import type { Deliberate } from './index.ts';

export const transferDifferences: Deliberate[] = [
  {
    modules: ['copy'],
    documented: 'With `force: false` no link replaces what is there',
    parts: true,
    covers: (finding) => weWarned(finding, "stays, as 'force' is false"),
  },
  {
    modules: ['copy'],
    documented: 'compared by content although its size and time agree',
    parts: true,
    covers: (finding) => weWarned(finding, "has its source's size and time"),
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
    covers: (finding) => weWarned(finding, "inherits its folder's group") && said(finding.theirs, /^chgrp failed/),
  },
  {
    modules: ['copy'],
    documented: 'A `src` that is a link to a folder is followed',
    parts: true,
    covers: (finding) =>
      weWarned(finding, 'is copied as the directory') && said(finding.theirs, /too many values to unpack/),
  },
  {
    modules: ['copy'],
    documented: 'links are copied as links',
    parts: true,
    covers: (finding) => weWarned(finding, 'Ansible would leave out'),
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
    covers: ({ theirs, mine }) => said(theirs, /chattr failed/) && !mine.result.failed,
  },
  {
    modules: ['copy'],
    documented: '`backup` and `validate` hold for a folder within a host too',
    parts: true,
    covers: (finding) => weWarned(finding, "'backup' and 'validate' hold"),
  },
  {
    modules: ['copy'],
    documented: 'A link always gets `owner` and `group`',
    covers: (finding) =>
      !finding.given.args.remote_src &&
      finding.field.endsWith('.owner') &&
      finding.mine.state[pathOf(finding) ?? '']?.kind === 'l',
  },
  {
    modules: ['unarchive'],
    documented: 'Variables in `creates` are expanded',
    parts: true,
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
    covers: ({ phase, theirs, mine }) => phase === 'second' && theirs.result.changed && outcomeOf(mine) === 'ok',
  },
  {
    modules: ['unarchive'],
    documented: 'The files that `-j` takes out of their folders get the attributes',
    parts: true,
    covers: (finding) => weWarned(finding, 'that -j puts') && said(finding.theirs, /when accessing exploded file/),
  },
  {
    modules: ['unarchive'],
    documented: 'A `mode` that shuts the user out of a folder is given to what it holds first',
    parts: true,
    covers: ({ given, theirs }) => given.args.mode && said(theirs, /when accessing exploded file/),
  },
  {
    modules: ['copy'],
    documented: 'never changes the mode of its source',
    covers: (finding) =>
      finding.given.args.validate &&
      /^state\.source\.(mode|owner|acl_access)$/.test(finding.field) &&
      isUntouchedByUs(finding),
  },
  {
    modules: ['unarchive'],
    documented: "Leaves an existing folder's mode and owner unless given",
    parts: true,
    covers: (finding) => weWarned(finding, 'keeps its mode and owners'),
  },
];
