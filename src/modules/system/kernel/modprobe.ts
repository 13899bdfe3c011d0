import { splitWords } from '../../../formats/words.ts';
import type { Observer } from '../../../host/contract.ts';
import { linesOf, withFinalNewline } from '../../../host/text.ts';
import { sh } from '../../../transport/script.ts';
import type { Change } from '../../changes/executors.ts';
import { defineModule, type ModuleContext, ModuleFailure } from '../../contract.ts';
import { planTextEdit } from '../../files/edit-text.ts';
import { ask, programChange } from '../programs.ts';

const LOAD_FOLDER = '/etc/modules-load.d';
const OPTIONS_FOLDER = '/etc/modprobe.d';
const NOT_FOUND = 127;

interface Listing {
  readonly file: string;
  readonly line: string;
}

/** The kernel takes `-` and `_` in a module's name for the same. */
const namePattern = (name: string): string => name.replaceAll('.', '\\.').replace(/[-_]/g, '[-_]');

async function isLoaded(host: Observer, name: string): Promise<boolean> {
  const pattern = `^${namePattern(name)} |/${namePattern(name)}\\.ko$`;
  return (
    (await host.query(sh`grep -qsE ${pattern} /proc/modules "/lib/modules/$(uname -r)/modules.builtin"`)).status === 0
  );
}

/** The lines of a folder's configuration files that match. */
async function findListings(host: Observer, folder: string, pattern: string): Promise<Listing[]> {
  const { stdout: found } = await ask(host, sh`grep -sHE ${pattern} ${folder}/*.conf`);
  return [...found.matchAll(/^(.*?\.conf):(.*)$/gm)].map(([, file = '', line = '']) => ({ file, line }));
}

/** Comments out the listings, and adds `lines` to the module's own file. */
async function rewrite(
  { host, warn }: ModuleContext,
  listings: readonly Listing[],
  ownFile: string,
  lines: readonly string[],
): Promise<Change[]> {
  const stale = new Set(listings.map(({ line }) => line.trim()));
  const files = new Set([...listings.map(({ file }) => file), ...(lines.length > 0 ? [ownFile] : [])]);
  const edit = (file: string, text = ''): { text: string } => {
    const kept = linesOf(text).map((line) => (stale.has(line.trim()) ? `#${line}` : line));
    const added = file === ownFile ? lines.map((line) => `${line}\n`) : [];
    return { text: withFinalNewline(kept.join('')) + added.join('') };
  };
  const edits = await Promise.all([...files].map((file) => planTextEdit(host, file, (text) => edit(file, text))));
  for (const { named, before = '' } of edits) {
    if (linesOf(before).length > (named.path === ownFile && lines.length > 0 ? 0 : 1) || /\r|[^\n]$/.test(before))
      warn(`The other lines of ${named.path} stay as they are. Ansible spaces them out, or overwrites them.`);
  }
  return edits.flatMap(({ changes }) => changes);
}

async function planPersistence(
  context: ModuleContext,
  name: string,
  params: readonly string[],
  wanted: boolean,
): Promise<Change[]> {
  const { host, warn } = context;
  const [loads, options] = await Promise.all([
    findListings(host, LOAD_FOLDER, `^[[:space:]]*${namePattern(name)}[[:space:]]*([#;].*)?$`),
    findListings(host, OPTIONS_FOLDER, `^[[:space:]]*options[[:space:]]+${namePattern(name)}[[:space:]]`),
  ]);
  const respelt = [...loads, ...options].find(({ line }) => !line.includes(name));
  if (respelt)
    warn(`${respelt.file} spells ${name} otherwise. It counts, as it does for the kernel but not for Ansible.`);
  const current = new Set(options.flatMap(({ line }) => splitWords(line, { comments: true }).slice(2)));
  const settled = wanted && current.size === new Set(params).size && params.every((param) => current.has(param));
  const optionLines = wanted ? params.map((param) => `options ${name} ${param.replace(/=(.*\s.*)/, '="$1"')}`) : [];
  if (wanted && !settled && params.some((param) => /\s/.test(param)))
    warn(`A value with a space stays on one line of the options of ${name}. Ansible would split it.`);
  const changes = await Promise.all([
    rewrite(context, wanted ? [] : loads, `${LOAD_FOLDER}/${name}.conf`, wanted && loads.length === 0 ? [name] : []),
    settled ? [] : rewrite(context, options, `${OPTIONS_FOLDER}/${name}.conf`, optionLines),
  ]);
  return changes.flat();
}

async function requirePossible(host: Observer, [program = '', ...words]: readonly string[]): Promise<void> {
  const { status, stderr } = await ask(host, [program, '-n', ...words]);
  // An earlier task may be the one that installs modprobe.
  if (status !== 0 && status !== NOT_FOUND) throw new ModuleFailure(stderr.trim(), { rc: status });
}

export default defineModule({
  name: 'community.general.modprobe',
  summary: 'Loads and unloads kernel modules, now and at boot.',
  parameters: {
    name: { type: 'str', required: true, description: 'The kernel module.' },
    state: { type: 'str', default: 'present', choices: ['absent', 'present'], description: 'Whether it is loaded.' },
    params: { type: 'str', default: '', description: 'Its parameters.' },
    persistent: {
      type: 'str',
      default: 'disabled',
      choices: ['disabled', 'absent', 'present'],
      description: 'Whether /etc/modules-load.d and /etc/modprobe.d load it at boot. `disabled` leaves them alone.',
    },
  },
  plansTogether: true,
  returnsNoDiff: true,
  async plan({ name, state, params, persistent }, context) {
    const { host, checkMode } = context;
    if (!/^\w[\w.:-]*$/.test(name)) throw new ModuleFailure(`'${name}' cannot be the name of a kernel module.`);
    const words = splitWords(params);
    const [loaded, atBoot] = await Promise.all([
      isLoaded(host, name),
      persistent === 'disabled' ? [] : planPersistence(context, name, words, persistent === 'present'),
    ]);
    const wanted = state === 'present';
    const argv = wanted ? ['modprobe', name, ...words] : ['modprobe', '-r', name];
    if (checkMode && loaded !== wanted) await requirePossible(host, argv);
    const now =
      loaded === wanted
        ? []
        : [programChange({ summary: `${wanted ? 'load' : 'unload'} the kernel module ${name}`, argv })];
    return {
      changes: [...now, ...atBoot],
      async result({ applied }) {
        // modprobe also succeeds, and loads nothing under this name, for an alias of a module that is there.
        const switched = now.length > 0 && (!applied || (await isLoaded(host, name)) === wanted);
        return { changed: switched || atBoot.length > 0, name, state, params };
      },
    };
  },
});
