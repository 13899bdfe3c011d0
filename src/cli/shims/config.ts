import { readFile } from 'node:fs/promises';
import { type Command, Option } from 'commander';
import { pathExists } from '../../controller/files.ts';
import { OptionError, UserError } from '../../errors.ts';
import { dumpJson } from '../../formats/json.ts';
import { dumpYaml } from '../../formats/yaml-dump.ts';
import { readSettings, type Settings } from '../../playbook/settings.ts';
import { ANSIBLE_FORKS, SETTINGS, type Setting } from '../../playbook/settings-table.ts';
import { Exact, fromPlain, type Plain } from '../../values/plain.ts';
import { str } from '../../values/python.ts';
import { perform } from '../perform.ts';

interface ConfigFlags {
  readonly config?: string;
  readonly format?: 'display' | 'json' | 'yaml';
  readonly onlyChanged?: boolean;
}

/** The password is left out, as Ansible leaves out its plugins' settings. */
const TABLE: readonly Setting<unknown>[] = Object.values(SETTINGS).filter((each) => each !== SETTINGS.becomePassword);

function formatted(data: Plain, { format }: ConfigFlags): string {
  const value = fromPlain(data);
  return format === 'json' ? `${dumpJson(value, { indent: 4, sortKeys: true })}\n` : dumpYaml(value);
}

function dump(settings: Settings, flags: ConfigFlags): string {
  const entries = ['CONFIG_FILE', ...TABLE.map(({ name }) => name)].sort().flatMap((name) => {
    const { value = null, origin = '' } = settings.byName(name) ?? {};
    const shown = name === SETTINGS.forks.name ? (value ?? BigInt(ANSIBLE_FORKS)) : value;
    if (name === 'CONFIG_FILE') return [{ name, origin: '', value: new Exact(value) }];
    return flags.onlyChanged && origin === 'default' ? [] : [{ name, origin, value: new Exact(shown) }];
  });
  if (flags.format !== 'display') return formatted(entries, flags);
  return entries.map(({ name, origin, value }) => `${name}(${origin}) = ${str(value.value)}\n`).join('');
}

function list(_settings: Settings, flags: ConfigFlags): string {
  const words = (text: string): string[] => text.split(' ').filter(Boolean);
  const describe = ({ keys, variables, fallback }: Setting<unknown>): Plain => ({
    default: fallback ?? null,
    env: words(variables).map((name) => ({ name: name.startsWith('DEPLOYCTL_') ? name : `ANSIBLE_${name}` })),
    ini: words(keys).map((key) => ({ key: key.split('.').at(-1), section: key.split('.').at(-2) ?? 'defaults' })),
  });
  return formatted(Object.fromEntries(TABLE.map((setting) => [setting.name, describe(setting)])), flags);
}

function view({ file }: Settings): Promise<string> {
  if (file === undefined) throw new UserError('There is no ansible.cfg.', { hint: 'Name one with -c.' });
  return readFile(file, 'utf8');
}

/** For a controller without Ansible. It tells the settings that deployctl has. */
export function declareConfig(program: Command): void {
  const add = (name: string, summary: string, show: typeof dump | typeof view): Command =>
    program
      .command(name)
      .description(summary)
      .option('-c, --config <file>', 'read this ansible.cfg')
      .action((flags: ConfigFlags) =>
        perform(async () => {
          const { config } = flags;
          if (config && !(await pathExists(config))) throw new OptionError(`${config} does not exist.`);
          const settings = readSettings({ ...process.env, ...(config && { ANSIBLE_CONFIG: config }) });
          process.stdout.write(await show(settings, flags));
        }),
      );
  const format = (...choices: string[]): Option =>
    new Option('-f, --format <format>', 'how to print').choices(choices).default(choices[0]);
  add('dump', 'print each setting, and where it comes from', dump)
    .addOption(format('display', 'json', 'yaml'))
    .option('--only-changed', 'leave out the defaults');
  add('list', 'print where each setting can be given', list).addOption(format('yaml', 'json'));
  add('view', 'print the ansible.cfg', view);
}
