import { withFinalNewline } from '../../../src/host/text.ts';
import type { PhaseAnswer } from '../case.ts';
import { type Finding, isOfPermissions, isOfReport, outcomeOf, said, weWarned } from './findings.ts';
import type { Deliberate } from './index.ts';

const LINE_KEEPERS = [
  'mount',
  'sysctl',
  'authorized_key',
  'known_hosts',
  'yum_repository',
  'apt_repository',
  'modprobe',
];
const UNITS = ['systemd_service', 'service'];
const PACKAGES = ['apt', 'dnf', 'package', 'dpkg_selections', 'deb822_repository'];
const ALL = [...LINE_KEEPERS, ...UNITS, ...PACKAGES, 'user', 'group', 'hostname', 'reboot'];

const isState = ({ field }: Finding): boolean => field.startsWith('state.');
const probed = ({ state }: PhaseAnswer, name: string): string => String(state[`probe:${name}`]?.output);
const fileText = ({ given }: Finding, path: string): string =>
  given.files?.find((entry) => entry.path === path)?.content ?? '';
/** Whether it is about what a file says, or follows from that, and not about owners or modes alone. */
const isOfText = ({ field, answers }: Finding): boolean =>
  /\.(content|output|size)$|^result\.diff/.test(field) ||
  outcomeOf(answers.ansible.first) !== outcomeOf(answers.ours.first) ||
  /^result\.(changed|failed)$/.test(field);
const argumentsText = ({ given }: Finding): string => JSON.stringify(given.args);

/** Whether a runner's call left all as it was. */
function leftAlone(finding: Finding, side: 'ansible' | 'ours'): boolean {
  const answer = finding.answers[side];
  const earlier = finding.phase === 'second' ? answer.first : answer.check;
  const later = finding.phase === 'check' ? answer.first : answer[finding.phase];
  const steady = ({ state }: PhaseAnswer): string =>
    JSON.stringify(state, (key, value) => (key === 'mtime' ? undefined : value));
  return steady(earlier) === steady(later);
}

/** The lines of the case's fstab that are for its mount point. */
const ownFstabLines = (finding: Finding): string[] =>
  fileText(finding, 'fstab')
    .split('\n')
    .filter((line) => line.includes('@DIR@/'));

const isOfMounts = ({ field }: Finding): boolean => /^state\.probe:mounts|^result\.(changed|failed)$/.test(field);

const withoutFolderModesAndLinks = (listing: unknown): string => String(listing).replace(/ d \d+| l 777 .*/g, '');

const general: Deliberate[] = [
  {
    modules: [...ALL, 'k8s', 'k8s_scale', 'k8s_taint', 'k8s_json_patch', 'helm'],
    documented: 'Check mode foretells what the run does',
    covers: ({ phase, field, theirs, mine, answers }) =>
      phase === 'check' &&
      field.startsWith('result.') &&
      outcomeOf(mine) !== outcomeOf(theirs) &&
      outcomeOf(mine) === outcomeOf(answers.ansible.first),
  },
  {
    modules: ['user', ...UNITS],
    documented: 'In check mode a folder, group or unit that an earlier step may provide is no failure',
    covers: ({ phase, theirs, mine }) =>
      phase === 'check' &&
      !mine.result.failed &&
      said(theirs, /^(Could not find the requested|Group \w+ does not exist)/),
  },
  {
    modules: ALL,
    documented: 'A task that is bound to fail does none of its work',
    parts: true,
    covers: (finding) =>
      finding.theirs.result.failed &&
      finding.mine.result.failed &&
      finding.phase !== 'check' &&
      leftAlone(finding, 'ours'),
  },
  {
    modules: [...ALL, 'k8s_taint', 'helm'],
    documented: 'A task that changes nothing is not reported as changed',
    covers: (finding) =>
      finding.field === 'result.changed' &&
      finding.ansible === true &&
      !finding.mine.result.failed &&
      leftAlone(finding, 'ansible'),
  },
  {
    modules: LINE_KEEPERS,
    documented: 'A file with a byte order mark, or bytes that are not UTF-8, is edited all the same',
    parts: true,
    covers: ({ theirs, mine }) => said(theirs, /codec can't (de|en)code/) && !said(mine, /UTF-8|decode/i),
  },
  {
    modules: LINE_KEEPERS,
    documented: 'A file with a byte order mark',
    parts: true,
    warning: 'byte order mark',
    covers: isOfText,
  },
];

const mounts: Deliberate[] = [
  {
    modules: ['mount'],
    documented: 'A missing fstab is made only to hold a line',
    warning: 'Ansible would make an empty one',
    covers: (finding) => finding.field === 'state.fstab' && finding.theirs.state.fstab?.content === '',
  },
  {
    modules: ['mount'],
    documented: '`opts_no_log` does not garble the other return values',
    covers: ({ ansible }) => String(ansible).includes('********'),
  },
  {
    modules: ['mount'],
    documented: 'A mount point with a space is recognised, and a bind mount can be remounted',
    parts: true,
    covers: ({ theirs, mine, given }) =>
      !mine.result.failed &&
      ((said(theirs, /already mounted with a different source|^Error rmdir .*busy/) &&
        /my disk|other data/.test(JSON.stringify(given.args))) ||
        (said(theirs, /the remount command failed/) && String(given.setup).includes('bind'))),
  },
  {
    modules: ['mount'],
    documented: 'A mount point with a space is recognised',
    parts: true,
    warning: 'overlooks it for the way',
    covers: (finding) => finding.given.args.state === 'unmounted' && outcomeOf(finding.theirs) === 'ok',
  },
  {
    modules: ['mount'],
    documented: 'fstab keeps its comments and line ends',
    warning: 'keeps its comments and line ends',
    covers: (finding) =>
      /^state\.fstab\.content$/.test(finding.field) &&
      finding.ansible ===
        withFinalNewline(
          String(finding.ours)
            .replaceAll('\r', '')
            .replace(/(?<=\d) # data/, ''),
        ),
  },
  {
    modules: ['mount'],
    documented: 'A line counts however it is spelt',
    parts: true,
    warning: 'overlooks it for its spelling',
    covers: (finding) => isOfText(finding) || isOfReport(finding) || !finding.ansible || !finding.ours,
  },
  {
    modules: ['mount'],
    documented: 'A bind mount is not stacked on itself',
    parts: true,
    warning: 'overlooks it for the way',
    covers: (finding) =>
      isOfMounts(finding) && /^(\S+ ).*\n(?:.*\n)*\1/m.test(probed(finding.answers.ansible.second, 'mounts')),
  },
  {
    modules: ['mount'],
    documented: 'A mount point that holds another source is refused, or mounted afresh if fstab knows it',
    parts: true,
    covers: ({ mine }) => said(mine, /already has .* mounted on it/),
  },
  {
    modules: ['mount'],
    documented: 'or mounted afresh if fstab knows it',
    parts: true,
    warning: ['to make way', 'does not seem to be'],
    covers: ({ theirs, field }) => theirs.result.failed || !field.startsWith('state.fstab.'),
  },
  {
    modules: ['mount'],
    documented: 'A `nofail` mount of a missing source fails',
    parts: true,
    covers: (finding) => finding.mine.result.failed && /nofail/.test(argumentsText(finding) + ownFstabLines(finding)),
  },
  {
    modules: ['mount'],
    documented: '`backup_file` is returned after a removal too',
    covers: ({ field, ansible }) => field === 'result.backup_file' && ansible === '',
  },
];

export const systemDifferences: Deliberate[] = [
  ...general,
  ...mounts,
  {
    modules: ['known_hosts'],
    documented: 'Removes only the key that is named',
    parts: true,
    warning: 'keeps another key of that type',
    covers: (finding) => isOfText(finding),
  },
  {
    modules: ['known_hosts'],
    documented: 'A key that stands on several lines is settled in one run, and not written twice',
    parts: true,
    warning: ['looks only at the first', 'hashed line already'],
    covers: isOfText,
  },
  {
    modules: ['authorized_key'],
    documented: 'leaves alone the file that a replaced link led to',
    warning: 'is a link, and is replaced',
    covers: (finding) => /^state\.keys\/real(\.(mode|owner|acl_access))?$/.test(finding.field),
  },
  {
    modules: ['authorized_key'],
    documented: 'A key that `key` has twice is not written again at every run',
    parts: true,
    warning: 'one key twice',
    covers: ({ mine }) => outcomeOf(mine) === 'ok',
  },
  {
    modules: ['apt', 'package'],
    documented: '`autoclean` works beside `purge` and `force`',
    covers: ({ field, theirs }) =>
      field.startsWith('result.') && said(theirs, /^'apt-get autoclean' failed: E: Command line/),
  },
  {
    modules: ['apt', 'package'],
    documented: '`purge` leaves a package that has another version',
    parts: true,
    warning: 'would purge it all the same',
    covers: ({ mine }) => !mine.result.failed,
  },
  {
    modules: ['apt', 'package'],
    documented: 'An update of the lists counts even in the second of the last one',
    covers: ({ field, theirs, mine }) =>
      field === 'result.changed' &&
      theirs.result.cache_updated === false &&
      mine.result.cache_updated &&
      !mine.result.stdout,
  },
  {
    modules: ['modprobe'],
    documented: "Leaves a file's other lines as they are",
    parts: true,
    warning: 'Ansible spaces them out',
    covers: (finding) => /^state\.probe:files|^result\.changed/.test(finding.field),
  },
  {
    modules: ['modprobe'],
    documented: 'takes `-` and `_` in a name for the same',
    parts: true,
    warning: 'as it does for the kernel',
    covers: (finding) => /^state\.probe:files|^result\.changed/.test(finding.field),
  },
  {
    modules: ['modprobe'],
    documented: 'keeps a quoted value on one line',
    parts: true,
    warning: 'Ansible would split it',
    covers: (finding) => /^state\.probe:files|^result\.changed/.test(finding.field),
  },
  {
    modules: ['reboot'],
    documented: 'Takes `reboot_timeout_sec` and `connect_timeout_sec`',
    parts: true,
    warning: "Leave off its '_sec'",
    covers: ({ answers }) => said(answers.ansible.first, /^Invalid options for .*_timeout_sec/),
  },
  {
    modules: ['apt_repository'],
    documented: 'A source that is in use is not enabled a second time',
    parts: true,
    warning: 'enable it a second time',
    covers: (finding) => isOfText(finding),
  },
  {
    modules: ['apt_repository'],
    documented: 'One that stands on several lines is removed in one run',
    parts: true,
    warning: 'leave one for its next run',
    covers: (finding) => isOfText(finding) || isOfReport(finding),
  },
  {
    modules: ['user'],
    documented: 'A home folder is made as useradd would make it',
    warning: 'The home folder is made',
    covers: (finding) =>
      finding.field === 'state.probe:home.output' &&
      (weWarned(finding, 'from @DIR@') ||
        withoutFolderModesAndLinks(finding.ansible) === withoutFolderModesAndLinks(finding.ours)),
  },
  {
    modules: ['user'],
    documented: 'Fails if it may not read the shadow entry that it is to compare',
    covers: ({ field, mine }) => field.startsWith('result.') && said(mine, /^The shadow entry of/),
  },
  {
    modules: ['user'],
    documented: "`password: '!'` locks an account that has no password",
    parts: true,
    warning: 'leaves it open',
    covers: (finding) => /shadow|changed/.test(finding.field),
  },
  {
    modules: ['user'],
    documented: 'A new system account gets `expires` at once',
    warning: 'gets its expiry at once',
    covers: (finding) => /shadow|changed/.test(finding.field),
  },
  {
    modules: ['user'],
    documented: 'The password is set last',
    parts: true,
    covers: ({ field, theirs, mine }) =>
      field === 'state.probe:shadow.output' && theirs.result.failed && mine.result.failed,
  },
  {
    modules: ['authorized_key', 'known_hosts'],
    documented: 'A last line without a line break is not joined to a new one',
    parts: true,
    warning: 'gets the line break',
    covers: (finding) => isOfText(finding),
  },
  {
    modules: ['authorized_key'],
    documented: 'Keeps a key that stands on several lines with other options',
    parts: true,
    warning: 'on several lines',
    covers: (finding) => isOfText(finding),
  },
  {
    modules: [...LINE_KEEPERS, 'deb822_repository'],
    documented: 'Owners, modes and ACLs are as for [all that write]',
    parts: true,
    warning: ['to whom this user cannot give a file', "inherits its folder's"],
    covers: (finding) =>
      isOfPermissions(finding) ||
      (finding.field.startsWith('result.') && said(finding.theirs, /^Task failed: .*Errno 1\]/)),
  },
  {
    modules: ['yum_repository'],
    documented: 'Keeps the comments in its file',
    warning: 'keeps its comments',
    covers: ({ field, ansible, ours }) =>
      field.endsWith('.repo.content') && ansible === String(ours).replace(/^#.*\n/gm, ''),
  },
  {
    modules: ['known_hosts'],
    documented: "Removing all keys of a host keeps the file's owners and mode",
    parts: true,
    warning: 'keeps its owners and mode',
    covers: (finding) => /\.(mode|owner|group|[ug]id|acl_access)$/.test(finding.field),
  },
  {
    modules: ['sysctl'],
    documented: 'Where the file gives another setting several values',
    parts: true,
    warning: 'several values',
    covers: (finding) => isState(finding),
  },
  {
    modules: ['sysctl', 'authorized_key', 'known_hosts'],
    documented: 'A folder in place of the file is refused',
    covers: ({ mine }) => said(mine, /is a directory/),
  },
  {
    modules: UNITS,
    documented: 'A unit that is named by its path or by an alias',
    parts: true,
    warning: 'is taken for the unit',
    covers: ({ mine }) => !mine.result.failed,
  },
  {
    modules: UNITS,
    documented: 'is the one that is started, enabled and described',
    parts: true,
    covers: ({ given, field, theirs, mine }) =>
      !mine.result.failed &&
      /@DIR@|@ID@d/.test(JSON.stringify(given.args)) &&
      (theirs.result.failed || /^result\.(status|warnings)/.test(field)),
  },
];
