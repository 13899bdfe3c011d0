import { withFinalNewline } from '../../../src/host/text.ts';
import type { PhaseAnswer } from '../case.ts';
import type { Deliberate, Finding } from './index.ts';

const LINE_KEEPERS = ['mount', 'sysctl', 'authorized_key', 'known_hosts', 'yum_repository', 'apt_repository'];
const UNITS = ['systemd_service', 'service'];
const PACKAGES = ['apt', 'dnf', 'package', 'dpkg_selections', 'deb822_repository'];
const ALL = [...LINE_KEEPERS, ...UNITS, ...PACKAGES, 'user', 'group', 'hostname'];

const said = ({ result }: PhaseAnswer, pattern: RegExp): boolean => pattern.test(String(result.msg));
const outcomeOf = ({ result }: PhaseAnswer): string => (result.failed ? 'failed' : result.changed ? 'changed' : 'ok');
const isState = ({ field }: Finding): boolean => field.startsWith('state.');
const weWarned = ({ answers }: Finding, words: string): boolean =>
  [answers.ours.check, answers.ours.first].some(({ result }) => String(result.warnings).includes(words));
const probed = ({ state }: PhaseAnswer, name: string): string => String(state[`probe:${name}`]?.output);
const fileText = ({ given }: Finding, path: string): string =>
  given.files?.find((entry) => entry.path === path)?.content ?? '';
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

const general: Deliberate[] = [
  {
    modules: [...ALL, 'k8s', 'k8s_scale', 'k8s_taint', 'k8s_json_patch'],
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
    modules: [...ALL, 'k8s_taint'],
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
    covers: ({ theirs, mine, given }) =>
      !mine.result.failed &&
      (said(theirs, /codec can't (de|en)code/) ||
        given.files?.some(({ content }) => content?.startsWith('\xef\xbb\xbf'))),
  },
];

const mounts: Deliberate[] = [
  {
    modules: ['mount'],
    documented: 'A missing fstab is made only to hold a line',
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
    documented: 'fstab keeps its comments and line ends',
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
    covers: (finding) =>
      ownFstabLines(finding).some(
        (line) => String(finding.given.args.state).startsWith('absent') && line.trim().split(/\s+/).length !== 6,
      ) ||
      (ownFstabLines(finding).length > 0 && /\/"/.test(argumentsText(finding))),
  },
  {
    modules: ['mount'],
    documented: 'A bind mount is not stacked on itself',
    parts: true,
    covers: ({ answers }) => /^(.*\n)(?:.*\n)*\1/m.test(probed(answers.ansible.second, 'mounts')),
  },
  {
    modules: ['mount'],
    documented: 'A mount point that holds another source is refused, or mounted afresh if fstab knows it',
    parts: true,
    covers: ({ mine, given }) =>
      said(mine, /already has .* mounted on it/) ||
      (given.args.state === 'mounted' && given.setup?.some((step) => !step.includes(`'${given.args.src}'`))),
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
    covers: (finding) => weWarned(finding, 'keeps another key of that type'),
  },
  {
    modules: ['known_hosts'],
    documented: 'A key that stands on several lines is settled in one run, and not written twice',
    parts: true,
    covers({ given, answers, phase, mine }) {
      // Ansible does not find again a hashed line that has a marker.
      if (given.args.hash_host && /^@/.test(String(given.args.key)) && phase === 'second' && outcomeOf(mine) === 'ok')
        return true;
      const { before = '' } = (answers.ansible.check.result.diff ?? {}) as Record<string, string>;
      const type = /\S+(?= AAAA)/.exec(String(given.args.key))?.[0];
      return before.split('\n').filter((line) => /^web[ ,]/.test(line) && line.includes(` ${type} `)).length > 1;
    },
  },
  {
    modules: ['authorized_key'],
    documented: 'leaves alone the file that a replaced link led to',
    covers: ({ given, field }) =>
      !given.args.follow &&
      given.files?.some(({ kind, path }) => kind === 'link' && String(given.args.path).endsWith(path)) &&
      /^state\.keys\/real|^result\.(state|uid|gid|owner|group|mode|size)$/.test(field),
  },
  {
    modules: ['k8s'],
    documented: '`label_selectors` spares an object without labels',
    parts: true,
    covers: ({ given, theirs, mine }) =>
      given.args.state === 'absent' && theirs.result.changed && said(mine, /filtered by label_selectors/),
  },
  {
    modules: ['apt_repository'],
    documented: 'Leaves the other sources as they are',
    covers: ({ field, ansible, ours }) =>
      /^(state\.probe:sources\.output|result\.diff\.\d\.(before|after))$/.test(field) &&
      String(ansible).replace(/\s/g, '') === String(ours).replace(/\s/g, ''),
  },
  {
    modules: ['apt_repository'],
    documented: 'A source that is in use is not enabled a second time',
    parts: true,
    covers({ given, answers }) {
      const bare = (line: string): string => line.replace(/#.*|\s/gs, '');
      const isInUse = probed(answers.ours.check, 'sources')
        .split('\n')
        .map(bare)
        .includes(bare(String(given.args.repo)));
      return given.args.state !== 'absent' && isInUse && outcomeOf(answers.ours.first) === 'ok';
    },
  },
  {
    modules: ['user'],
    documented: 'A home folder is made as useradd would make it',
    covers: ({ field, given, ansible, ours }) =>
      field === 'state.probe:home.output' &&
      (given.args.umask
        ? String(ansible).replace(/ d \d+/g, '') === String(ours).replace(/ d \d+/g, '')
        : String(ansible).replace(/ l 777 .*/g, '') === String(ours).replace(/ l 777 .*/g, '')),
  },
  {
    modules: ['user'],
    documented: 'The password is set last',
    parts: true,
    covers: ({ field, theirs, mine }) =>
      field === 'state.probe:shadow.output' && theirs.result.failed && mine.result.failed,
  },
  {
    modules: ['k8s_taint'],
    documented: "Returns the node as the API spells it, and not as Python's client does",
    covers: ({ field }) => /^result\.(result\.|diff)/.test(field),
  },
  {
    modules: ['k8s_taint'],
    documented: '`replace` removes the other taints even if there is none to add',
    parts: true,
    covers: (finding) => weWarned(finding, 'removes the other taints'),
  },
  {
    modules: ['authorized_key', 'known_hosts'],
    documented: 'A last line without a line break is not joined to a new one',
    parts: true,
    covers: ({ given, answers }) =>
      given.files?.some(({ content }) => {
        const last = /[^\n]+$/.exec(content ?? '')?.[0];
        const isJoined = (text: unknown) =>
          String(text)
            .split('\n')
            .some((line) => last && line.startsWith(last) && /^\S+ /.test(line.slice(last.length)));
        return Object.values(answers.ansible.first.state).some((entry) => isJoined(entry.content));
      }),
  },
  {
    modules: ['authorized_key'],
    documented: 'Keeps a key that stands on several lines with other options',
    parts: true,
    covers: (finding) => weWarned(finding, 'on several lines'),
  },
  {
    modules: ['known_hosts', 'sysctl', 'yum_repository'],
    documented: "A file of another user's is replaced, and keeps its mode",
    parts: true,
    covers: ({ given, field, theirs }) =>
      given.user === 'ops' &&
      ((field.endsWith('.mode') && given.files?.some(({ owner }) => owner && owner !== 'ops:ops')) ||
        said(theirs, /^Problems handling/)),
  },
  {
    modules: ['yum_repository'],
    documented: 'Keeps the comments in its file',
    covers: ({ field, ansible, ours }) =>
      field.endsWith('.repo.content') && ansible === String(ours).replace(/^#.*\n/gm, ''),
  },
  {
    modules: ['known_hosts'],
    documented: 'Removing all keys of a host leaves no `.old` file',
    parts: true,
    covers: ({ given, field }) =>
      given.args.state === 'absent' && !given.args.key && /\.old\b|\.(mode|owner|group|[ug]id|acl_access)$/.test(field),
  },
  {
    modules: ['sysctl'],
    documented: 'Where the file gives another setting several values',
    parts: true,
    covers: (finding) => isState(finding) && weWarned(finding, 'several values'),
  },
  {
    modules: ['sysctl', 'authorized_key'],
    documented: 'A folder in place of the file is refused',
    covers: ({ mine }) => said(mine, /is a directory/),
  },
  {
    modules: UNITS,
    documented: 'A unit that is named by its path or by an alias',
    parts: true,
    covers({ given, field, theirs, mine }) {
      const isVendorsLink = given.setup?.some((step) => step.startsWith('ln -s'));
      if (mine.result.failed || !/@DIR@|@ID@d/.test(JSON.stringify(given.args))) return false;
      return isVendorsLink || theirs.result.failed || /^result\.(status|warnings)/.test(field);
    },
  },
  {
    modules: ['k8s'],
    documented: '`state: patched` creates nothing, even with `apply`',
    parts: true,
    covers: (finding) => finding.given.args.apply && weWarned(finding, 'will not be created'),
  },
  {
    modules: ['k8s'],
    documented: "Diffs mask a Secret's values",
    covers: ({ field, ours }) => field.startsWith('result.diff.') && JSON.stringify(ours)?.includes('********'),
  },
];
