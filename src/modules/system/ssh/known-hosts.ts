import { randomBytes } from 'node:crypto';
import { posix } from 'node:path';
import type { Observer } from '../../../host/contract.ts';
import { makeLink } from '../../../host/files/link.ts';
import { planWrite } from '../../../host/files/write.ts';
import { linesOf, withFinalNewline } from '../../../host/text.ts';
import { sh } from '../../../transport/script.ts';
import { ENTRY, hashName, namesHost } from '../../../transport/ssh/known-hosts.ts';
import type { Change } from '../../changes/executors.ts';
import { defineModule, type ModuleContext, ModuleFailure } from '../../contract.ts';
import { type PlannedEdit, planTextEdit } from '../../files/edit-text.ts';
import { describePath } from '../../files/file-parameters.ts';
import { ask } from '../programs.ts';
import { warnOfByteOrderMark, warnOfOpenLastLine } from '../unusual-files.ts';

const SALT_BYTES = 20;
/** The permissions that ssh-keygen passes on. */
const KEYGEN_MODE = 0o644;

interface HostKey {
  readonly line: string;
  readonly marker: string | undefined;
  readonly hosts: string;
  readonly type: string;
  readonly key: string;
}

/** The key on a line, if it is one for this host. */
function keyFor(name: string, line: string): HostKey | undefined {
  const [, marker, hosts, type = '', key = ''] = ENTRY.exec(line) ?? [];
  return hosts && (hosts.toLowerCase() === name || namesHost(hosts, name))
    ? { line, marker, hosts, type, key }
    : undefined;
}

function givenKeys(name: string, text: string, hashed: boolean): HostKey[] {
  const lines = text.split('\n').map((line) => line.trim());
  return lines
    .filter((line) => /^[^#]/.test(line))
    .map((line) => {
      // The name that is hashed is the task's, whichever the line has.
      const key = keyFor(name, hashed ? line.replace(/^(@\S+\s+)?\S+/, (_, marker = '') => marker + name) : line);
      if (key) return key;
      throw new ModuleFailure(
        'Host parameter does not match hashed host field in supplied key',
        { rc: 1 },
        'A key reads `HOST TYPE BASE64`, and HOST must match `name`.',
      );
    });
}

/** A host has one key of each type, but there may be many authorities and revoked keys. */
function withKey(text: string, name: string, wanted: HostKey, hashed: boolean): string {
  const known = linesOf(text)
    .flatMap((line) => keyFor(name, line) ?? [])
    .filter(({ marker, type }) => marker === wanted.marker && type === wanted.type);
  const sameHosts = ({ hosts }: HostKey): boolean =>
    hashed || wanted.hosts.startsWith('|') ? hosts.startsWith('|') : hosts === wanted.hosts;
  if (known.some((found) => found.key === wanted.key && sameHosts(found))) return text;
  const stale = known.filter((found) => !wanted.marker || found.key === wanted.key).map(({ line }) => line);
  const line = hashed ? wanted.line.replace(wanted.hosts, () => hashName(name, randomBytes(SALT_BYTES))) : wanted.line;
  const others = linesOf(text).filter((kept) => !stale.includes(kept));
  return `${withFinalNewline(others.join(''))}${line}\n`;
}

function withoutKeys(text: string, name: string, keys: readonly HostKey[]): string {
  const goes = (found: HostKey | undefined): boolean =>
    found !== undefined &&
    (keys.length === 0 ? !found.marker : keys.some(({ key, marker }) => key === found.key && marker === found.marker));
  return linesOf(text)
    .filter((line) => !goes(keyFor(name, line)))
    .join('');
}

/** `ssh-keygen -R`, which Ansible runs, leaves the file as it was beside the new one. */
async function keepingOldFile(
  host: Observer,
  edit: PlannedEdit<unknown>,
  warn: ModuleContext['warn'],
): Promise<Change | undefined> {
  const { path, absolutePath } = edit.named;
  const [old, { facts }, ids] = await Promise.all([
    host.observe(`${absolutePath}.old`, { literal: true, sha1: true }),
    host.observe(absolutePath, { literal: true, follow: true, content: true }),
    ask(host, sh`echo "$(id -u):$(id -g)"`),
  ]);
  if (facts && (`${facts.uid}:${facts.gid}` !== ids.stdout.trim() || facts.mode & ~KEYGEN_MODE))
    warn(`${path} keeps its owners and mode, which Ansible resets when it removes all keys of a host.`);
  const target = edit.named.facts?.target;
  if (target !== undefined) return makeLink(old, { target });
  if (!facts?.content) return undefined;
  // A hard link would share its content with the copy that a rollback needs.
  const owners = ids.stdout.startsWith('0:') && { owner: String(facts.uid), group: String(facts.gid) };
  const origin = { path: absolutePath, mode: facts.mode };
  return planWrite(host, old, facts.content, { origin, attributes: { ...owners, mode: facts.mode } });
}

export default defineModule({
  name: 'ansible.builtin.known_hosts',
  summary: 'Adds and removes a host’s keys in a known_hosts file.',
  parameters: {
    name: { type: 'str', required: true, aliases: ['host'], description: 'The host, or `[host]:port`.' },
    key: {
      type: 'str',
      description: 'Lines in the format of known_hosts. Without it, `absent` removes all of the host’s keys.',
    },
    path: { type: 'path', default: '~/.ssh/known_hosts', description: 'The file.' },
    hash_host: { type: 'bool', default: false, description: 'Write the name hashed.' },
    state: {
      type: 'str',
      default: 'present',
      choices: ['absent', 'present'],
      description: 'Whether the file has the key.',
    },
  },
  plansTogether: true,
  async plan(args, { host, givenArguments, checkMode, warn }) {
    const name = args.name.toLowerCase();
    if (name.includes(',') && args.key) {
      throw new ModuleFailure(
        'Comma separated list of names is not supported. Please pass a single name to lookup in the known_hosts file.',
      );
    }
    const keys = givenKeys(name, args.key ?? '', args.hash_host);
    if (args.state === 'present' && keys.length === 0) throw new ModuleFailure('No key specified when adding a host');
    const edit = (saved = ''): { text: string | undefined; before: string } => {
      const before = saved.replaceAll('\r\n', '\n');
      const text =
        args.state === 'absent'
          ? withoutKeys(before, name, keys)
          : keys.reduce((soFar, key) => withKey(soFar, name, key, args.hash_host), before);
      return { text: text === before ? undefined : text, before };
    };
    const [planned, folder] = await Promise.all([
      planTextEdit(host, args.path, edit, { replaceLink: true }),
      host.observe(posix.dirname(args.path), { follow: true }),
    ]);
    const { changes, named: state, before: saved, edited } = planned;
    if (changes.length > 0 && !folder.facts && !checkMode)
      throw new ModuleFailure(`Failed to write to file ${state.path}: the folder ${folder.path} does not exist.`);
    warnOfByteOrderMark(warn, planned.named.path, planned.before);
    if (args.state === 'present') warnOfOpenLastLine(warn, planned);
    const known = linesOf(edited.before).flatMap((line) => keyFor(name, line) ?? []);
    const hasSeveral = (key: HostKey): boolean =>
      known.filter(
        (found) => found.type === key.type && found.marker === key.marker && (!key.marker || found.key === key.key),
      ).length > 1;
    if (args.state === 'present' && keys.some(hasSeveral))
      warn(`${state.path} has several lines with a key of that type for ${name}. Ansible looks only at the first.`);
    const hasOwnKey = ({ marker, type }: HostKey): boolean =>
      marker !== undefined && known.some((found) => !found.marker && found.type === type);
    if (args.state === 'present' && keys.some(hasOwnKey))
      warn(`${state.path} keeps another key of that type for ${name}, which Ansible may remove for the marked line.`);
    if (args.hash_host && changes.length === 0 && args.state === 'present' && keys.some(({ marker }) => marker))
      warn(`${state.path} has the hashed line already. Ansible does not find one with a marker, and adds it again.`);
    const left =
      args.state === 'absent' ? linesOf(edited.text ?? edited.before).flatMap((line) => keyFor(name, line) ?? []) : [];
    if (left.some(({ type }) => keys.some((key) => key.type === type)))
      warn(`${state.path} keeps another key of that type for ${name}, which Ansible may remove too.`);
    const forgetsHost = args.state === 'absent' && keys.length === 0 && changes.length > 0;
    const keeping = forgetsHost ? await keepingOldFile(host, planned, warn) : undefined;
    return {
      changes: [...(keeping ? [keeping] : []), ...changes],
      registeredDiff: () => ({
        before_header: saved !== undefined ? state.path : '/dev/null',
        after_header: state.path,
        before: edited.before,
        // Ansible's return value has no line that ssh-keygen removes. `--diff` shows it.
        after: forgetsHost ? edited.before : (edited.text ?? edited.before),
      }),
      result: (outcomes) => ({
        ...args,
        host: givenArguments.has('host') ? args.name : undefined,
        key: args.key ?? null,
        path: state.path,
        ...describePath(outcomes.of(changes[0]) ?? (saved === undefined ? undefined : state.facts)),
      }),
    };
  },
});
