import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { UserError } from '../../errors.ts';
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

function downloadOf(url: string, options: Options, { templar }: LookupContext): Download {
  /** An option that is not given may come from a variable or the environment. */
  const setting = (name: keyof Options): Value => {
    const variable = `ansible_lookup_url_${SETTING_NAMES[name] ?? name}`;
    return options[name] ?? templar.variable(variable) ?? process.env[variable.toUpperCase()] ?? null;
  };
  const flag = (name: keyof Options, otherwise = false): boolean => flagOption(setting(name) ?? otherwise, name);
  const text = (name: keyof Options): string | undefined => (setting(name) === null ? undefined : str(setting(name)));
  const words = (name: keyof Options): string[] => listed(setting(name) ?? []).flatMap((word) => str(word).split(','));
  if (flag('use_gssapi')) throw new UserError('use_gssapi is not supported');
  const timeoutSeconds = Number(text('timeout') ?? DEFAULT_TIMEOUT_SECONDS);
  if (!(timeoutSeconds > 0)) throw new UserError('timeout must be a number of seconds');
  const redirects = asChoice(
    text('follow_redirects')?.toLowerCase() ?? 'all',
    ['all', 'yes', 'true', 'safe', 'urllib2', 'none', 'no', 'false'],
    'follow_redirects',
  );
  const given = [...asDict(options.headers, 'headers')].map(([name, value]) => [str(name).toLowerCase(), str(value)]);
  const caching = flag('force') ? { 'cache-control': 'no-cache' } : {};
  return {
    url,
    timeoutSeconds,
    headers: { 'user-agent': text('http_agent') ?? 'ansible-httpget', ...caching, ...Object.fromEntries(given) },
    unredirectedHeaders: words('unredirected_headers').map((name) => name.toLowerCase()),
    followRedirects: !['none', 'no', 'false'].includes(redirects),
    credentials: options.username === null ? undefined : `${str(options.username)}:${str(options.password ?? '')}`,
    forceBasicAuth: flag('force_basic_auth'),
    useNetrc: flag('use_netrc', true),
    useProxy: flag('use_proxy'),
    validateCertificates: flag('validate_certs'),
    caPath: text('ca_path'),
    ciphers: words('ciphers').join(':') || undefined,
    socketPath: text('unix_socket'),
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
  const shown = download.url.replace(/\/\/[^/]*@/, '//');
  throw new UserError(`${shown} could not be read: ${error?.message ?? stderr.trim()}`);
}

export const url: BuiltinLookup = lookup(OPTIONS, (terms, options, context) =>
  terms.flatMap((term) => {
    const text = fetchText(downloadOf(asText(term, 'the URL'), options, context));
    return flagOption(options.split_lines, 'split_lines') ? splitLines(text) : [text];
  }),
);
