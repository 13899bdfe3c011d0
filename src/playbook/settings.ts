import { dirname } from 'node:path';
import { Findings, ParseError, type Position, UserError } from '../errors.ts';
import { fromPlain } from '../values/plain.ts';
import type { Value } from '../values/value.ts';
import { type Environment, findSettingsFile, readSettingsFile, type SettingsFile } from './settings-file.ts';
import { HOME_SETTING, SETTINGS, type Setting, type SettingSource } from './settings-table.ts';
import { UNSUPPORTED_SETTINGS } from './settings-unsupported.ts';

type Values = { readonly [Field in keyof typeof SETTINGS]: ReturnType<(typeof SETTINGS)[Field]['kind']> };

/** ansible.cfg under its environment variables, with defaults. Paths are absolute. */
export interface Settings extends Values {
  /** The ansible.cfg that was read, for `ansible_config_file`. */
  readonly file: string | undefined;
  readonly warnings: readonly string[];
  /** Settings that would change what a run does and that deployctl lacks. */
  readonly refusals: readonly UserError[];
  /** A setting by Ansible's name, such as `DEFAULT_ROLES_PATH`, and the file, variable or default that gave it. */
  byName(name: string): { readonly value: Value; readonly origin: string } | undefined;
  /** The text of a setting outside the table, such as those of a `[galaxy_server.NAME]` section. */
  written(source: SettingSource): string | undefined;
}

interface Written {
  readonly text: string;
  /** As the user would search for it. */
  readonly label: string;
  readonly position?: Position;
}

/** Reads the settings and refuses those that deployctl lacks. */
export function loadSettings(environment: Environment = process.env, cwd: string = process.cwd()): Settings {
  const settings = readSettings(environment, cwd);
  if (settings.refusals.length > 0) throw new Findings(settings.refusals);
  return settings;
}

/** Reads the settings without refusing any, for commands that play nothing. */
export function readSettings(environment: Environment = process.env, cwd: string = process.cwd()): Settings {
  const warnings: string[] = [];
  const file = findSettingsFile(environment, cwd, warnings);
  const entries: SettingsFile = file === undefined ? new Map() : readSettingsFile(file);
  const find = (source: SettingSource) => findWritten(source, entries, environment);
  const home = convert(HOME_SETTING, find(HOME_SETTING), environment, cwd);
  const withHome = { ...environment, ANSIBLE_HOME: home };

  const table: [string, Setting<unknown>][] = Object.entries(SETTINGS);
  const values = Object.fromEntries(
    table.map(([field, setting]) => [field, convert(setting, find(setting), withHome, cwd)]),
  ) as Values;

  const refusals: UserError[] = [];
  for (const { harmless, refused, hint, ...source } of UNSUPPORTED_SETTINGS) {
    const given = find(source);
    if (!given || harmless.test(given.text)) continue;
    if (refused) refusals.push(new ParseError(`The setting ${given.label} is not supported.`, { ...given, hint }));
    else warnings.push(`The setting ${given.label} has no effect. ${hint}`);
  }

  const byName: Settings['byName'] = (name) => {
    if (name === 'CONFIG_FILE') return { value: file ?? null, origin: 'default' };
    const [field, setting] = table.find(([, known]) => known.name === name) ?? [];
    if (!setting) return undefined;
    const given = find(setting);
    const origin = given ? (given.position?.file ?? `env: ${given.label}`) : 'default';
    return { value: fromPlain(values[field as keyof Values] ?? null), origin };
  };
  return { ...values, file, warnings, refusals, byName, written: (source) => find(source)?.text };
}

function findWritten(source: SettingSource, entries: SettingsFile, environment: Environment): Written | undefined {
  const lastFirst = (names: string) => names.split(' ').filter(Boolean).reverse();
  for (const variable of lastFirst(source.variables)) {
    const label = variable.startsWith('DEPLOYCTL_') ? variable : `ANSIBLE_${variable}`;
    const text = environment[label];
    if (text !== undefined) return { text, label };
  }
  for (const key of lastFirst(source.keys)) {
    const entry = entries.get(key.includes('.') ? key : `defaults.${key}`);
    if (entry) return { ...entry, label: `'${key.replace(/.*\./, '')}'` };
  }
  return undefined;
}

/** A setting that is given but empty goes back to its default. */
function convert<T>(setting: Setting<T>, given: Written | undefined, environment: Environment, cwd: string): T {
  const text = given?.text || setting.fallback;
  // Only optional settings lack a fallback, and their type includes `undefined`.
  if (text === undefined) return undefined as T;
  const position = given?.position;
  try {
    return setting.kind(text, { folder: position ? dirname(position.file) : cwd, cwd, environment });
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    throw new ParseError(`The setting ${given?.label} ${error.message}`, { position, hint: error.hint });
  }
}
