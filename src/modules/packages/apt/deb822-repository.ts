import type { Observer } from '../../../host/contract.ts';
import { makeDirectory } from '../../../host/files/directory.ts';
import { planRemoval } from '../../../host/files/remove.ts';
import { planWrite } from '../../../host/files/write.ts';
import { PLAIN_FETCH } from '../../../http/contract.ts';
import type { Change } from '../../changes/executors.ts';
import { type Arguments, defineModule, ModuleFailure, type Parameters, type Plan } from '../../contract.ts';
import { planTextEdit } from '../../files/edit-text.ts';
import { describePath, modeOf } from '../../files/file-parameters.ts';
import { fetchSmallFile } from '../../network/http/download.ts';

const KEY_FOLDER = '/etc/apt/keyrings';

const parameters = {
  name: { type: 'str', required: true, description: 'The repository. Its files are named after it.' },
  state: { type: 'str', default: 'present', choices: ['absent', 'present'], description: 'Whether apt has it.' },
  mode: { type: 'raw', default: '0644', description: 'The permissions of its file.' },
  types: {
    type: 'list',
    elements: 'str',
    default: ['deb'],
    choices: ['deb', 'deb-src'],
    description: 'Binary packages, sources or both.',
  },
  uris: { type: 'list', elements: 'str', description: 'Its addresses.' },
  suites: { type: 'list', elements: 'str', description: 'Its releases, or paths that end in a slash.' },
  components: { type: 'list', elements: 'str', description: 'Its components, such as `main`.' },
  architectures: { type: 'list', elements: 'str', description: 'The architectures to fetch.' },
  languages: { type: 'list', elements: 'str', description: 'The translations to fetch.' },
  targets: { type: 'list', elements: 'str', description: 'The indexes to fetch.' },
  signed_by: {
    type: 'str',
    description: 'Its key: an address, a path on the host, fingerprints or an armoured block.',
  },
  enabled: { type: 'bool', description: 'Whether apt uses it.' },
  trusted: { type: 'bool', description: 'Trust it without a signature.' },
  allow_insecure: { type: 'bool', description: 'Accept it unsigned.' },
  allow_weak: { type: 'bool', description: 'Accept a weak signature.' },
  allow_downgrade_to_insecure: { type: 'bool', description: 'Accept that it is no longer signed.' },
  by_hash: { type: 'bool', description: 'Fetch indexes by their checksums.' },
  pdiffs: { type: 'bool', description: 'Update indexes by differences.' },
  check_date: { type: 'bool', description: 'Refuse indexes from the future.' },
  date_max_future: { type: 'int', description: 'By how many seconds.' },
  check_valid_until: { type: 'bool', description: 'Refuse indexes that have expired.' },
  inrelease_path: { type: 'str', description: 'Where its InRelease file is.' },
  install_python_debian: {
    type: 'bool',
    description: 'Install python3-debian if the module needs it, which it never does.',
  },
} as const satisfies Parameters;

type SourceArguments = Arguments<typeof parameters>;

const FIELD_NAMES: Readonly<Record<string, string>> = { name: 'X-Repolib-Name', uris: 'URIs' };

/** The fields in the order of their parameters' names, as Ansible writes them. */
function paragraph(args: SourceArguments): string {
  const { state, mode, install_python_debian, ...fields } = args;
  const lines = Object.entries(fields)
    .sort(([one], [other]) => (one < other ? -1 : 1))
    .flatMap(([key, value]) => {
      if (value === undefined) return [];
      const name = FIELD_NAMES[key] ?? key.replaceAll('_', '-').replace(/\b\w/g, (letter) => letter.toUpperCase());
      const text =
        typeof value === 'boolean'
          ? value
            ? 'yes'
            : 'no'
          : [value]
              .flat()
              .map((item) => String(item).trim())
              .join(' ');
      if (!text.includes('\n')) return [text === '' ? `${name}:` : `${name}: ${text}`];
      return [`${name}:`, ...text.split('\n').map((line) => `    ${line.trim() || '.'}`)];
    });
  return `${lines.join('\n')}\n`;
}

async function planKey(host: Observer, url: string, slug: string): Promise<{ path: string; changes: Change[] }> {
  const key = await fetchSmallFile(host, url, PLAIN_FETCH);
  const path = `${KEY_FOLDER}/${slug}.${key.includes('-----BEGIN PGP') ? 'asc' : 'gpg'}`;
  const [folder, file] = await Promise.all([
    host.observe(KEY_FOLDER, { follow: true }),
    host.observe(path, { sha1: true }),
  ]);
  const write = await planWrite(host, file, key, { attributes: { mode: 0o644 } });
  return {
    path,
    changes: [...(folder.facts ? [] : [makeDirectory(folder, { mode: 0o755 })]), ...(write ? [write] : [])],
  };
}

async function planAbsence(host: Observer, dest: string, slug: string): Promise<Plan> {
  const files = await Promise.all(
    [dest, `${KEY_FOLDER}/${slug}.asc`, `${KEY_FOLDER}/${slug}.gpg`].map((path) => host.observe(path)),
  );
  return {
    changes: files.flatMap((file) => planRemoval(file) ?? []),
    result: ({ applied }) => ({
      repo: null,
      dest,
      key_filename: files.at(-1)?.path,
      ...(!applied && describePath(files[0]?.facts)),
    }),
  };
}

export default defineModule({
  name: 'ansible.builtin.deb822_repository',
  summary: 'Keeps an apt repository in a `.sources` file, with its key.',
  parameters,
  returns: { repo: 'The text of the file.', dest: 'The file.', key_filename: 'Where a downloaded key is kept.' },
  plansTogether: true,
  returnsNoDiff: true,
  async plan(args, { host }) {
    const slug = args.name
      .toLowerCase()
      .replace(/[_\s]+/g, '-')
      .replace(/[^a-z0-9-]/g, '');
    if (slug === '') throw new ModuleFailure(`No file can be named after the repository '${args.name}'.`);
    const dest = `/etc/apt/sources.list.d/${slug}.sources`;
    if (args.state === 'absent') return planAbsence(host, dest, slug);
    const key =
      args.signed_by && /^\w+:\/\//.test(args.signed_by) ? await planKey(host, args.signed_by, slug) : undefined;
    const repo = paragraph({ ...args, signed_by: key?.path ?? args.signed_by });
    const [{ changes, state }, keyFile] = await Promise.all([
      planTextEdit(host, dest, () => ({ text: repo }), { attributes: { mode: modeOf(args.mode) } }),
      args.signed_by?.startsWith('/') ? host.observe(args.signed_by, { follow: true, literal: true }) : undefined,
    ]);
    return {
      changes: [...(key?.changes ?? []), ...changes],
      result: (outcomes) => ({
        repo,
        dest,
        key_filename: key?.path ?? (keyFile?.facts ? args.signed_by : null),
        ...describePath(outcomes.of(changes[0]) ?? state.facts),
      }),
    };
  },
});
