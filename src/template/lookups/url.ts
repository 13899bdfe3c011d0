import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { UserError } from '../../errors.ts';
import { DEFAULT_AGENT } from '../../http/contract.ts';
import { packageRoot } from '../../package-root.ts';
import { type Arguments, asChoice, asDict, asText } from '../../values/callable.ts';
import { str } from '../../values/python.ts';
import { splitLines } from '../../values/text.ts';
import type { Value } from '../../values/value.ts';
import { MAX_OUTPUT_SIZE } from '../limits.ts';
import type { Download } from './download.ts';
import { type BuiltinLookup, flagOption, type LookupContext, listed, lookup } from './lookup.ts';

const OPTIONS = {
  split_lines: true,
  validate_certs: true,
  use_proxy: true,
  username: null,
  password: null,
  headers: new Map(),
  force: null,
  timeout: null,
  http_agent: null,
  force_basic_auth: null,
  follow_redirects: null,
  use_gssapi: null,
  use_netrc: null,
  unix_socket: null,
  ca_path: null,
  unredirected_headers: null,
  ciphers: null,
};
type Options = Arguments<typeof OPTIONS>;

const SETTING_NAMES: Partial<Record<keyof Options, string>> = {
  http_agent: 'agent',
  unredirected_headers: 'unredir_headers',
};
const DEFAULT_TIMEOUT_SECONDS = 10;

function downloadOf(address: string, options: Options, { templar }: LookupContext): Download {
  /** An option that is not given may come from a variable or the environment. */
  const setting = (name: keyof Options): Value => {
    const variable = `ansible_lookup_url_${SETTING_NAMES[name] ?? name}`;
    return options[name] ?? templar.variable(variable) ?? process.env[variable.toUpperCase()] ?? null;
  };
  const flag = (name: keyof Options, otherwise = false): boolean => flagOption(setting(name) ?? otherwise, name);
  const text = (name: keyof Options): string | undefined => (setting(name) === null ? undefined : str(setting(name)));
  const words = (name: keyof Options): string[] => listed(setting(name) ?? []).flatMap((word) => str(word).split(','));
  if (flag('use_gssapi')) throw new UserError('use_gssapi is not supported');
  const timeout = Number(text('timeout') ?? DEFAULT_TIMEOUT_SECONDS);
  if (!(timeout > 0)) throw new UserError('timeout must be a number of seconds');
  const redirects = asChoice(
    text('follow_redirects')?.toLowerCase() ?? 'all',
    ['all', 'yes', 'true', 'safe', 'urllib2', 'none', 'no', 'false'],
    'follow_redirects',
  );
  const given = [...asDict(options.headers, 'headers')].map(([name, value]) => [str(name).toLowerCase(), str(value)]);
  const caching = flag('force') ? { 'cache-control': 'no-cache' } : {};
  return {
    address,
    headers: { 'user-agent': text('http_agent') ?? DEFAULT_AGENT, ...caching, ...Object.fromEntries(given) },
    options: {
      timeout,
      unredirected_headers: words('unredirected_headers'),
      follow_redirects: ['none', 'no', 'false'].includes(redirects) ? 'none' : 'all',
      url_username: options.username === null ? undefined : str(options.username),
      url_password: str(options.password ?? ''),
      force_basic_auth: flag('force_basic_auth'),
      use_netrc: flag('use_netrc', true),
      use_proxy: flag('use_proxy'),
      validate_certs: flag('validate_certs'),
      ca_path: text('ca_path'),
      ciphers: words('ciphers').length > 0 ? words('ciphers') : undefined,
      unix_socket: text('unix_socket'),
      decompress: true,
      maxBytes: MAX_OUTPUT_SIZE,
    },
  };
}

/** Templates are synchronous, so the request is made by a program of its own. Its secrets go there on stdin. */
function fetchText(download: Download): string {
  const { error, status, stdout, stderr } = spawnSync(process.execPath, [join(packageRoot, 'dist/url.worker.js')], {
    input: JSON.stringify(download),
    encoding: 'utf8',
    maxBuffer: MAX_OUTPUT_SIZE,
  });
  if (status === 0 && !error) return stdout;
  const shown = download.address.replace(/\/\/[^/]*@/, '//');
  throw new UserError(`${shown} could not be read: ${error?.message ?? stderr.trim()}`);
}

export const url: BuiltinLookup = lookup(OPTIONS, (terms, options, context) =>
  terms.flatMap((term) => {
    const text = fetchText(downloadOf(asText(term, 'the URL'), options, context));
    return flagOption(options.split_lines, 'split_lines') ? splitLines(text) : [text];
  }),
);
