import { readFile } from 'node:fs/promises';
import { messageOf, UserError } from '../../errors.ts';
import { describeStatus, isHome, writtenPath } from '../../http/client.ts';
import { DEFAULT_AGENT, type Headers } from '../../http/contract.ts';
import type { ControllerOptions } from '../../http/controller.ts';
import { type Arguments, asChoice, asDict, asText } from '../../values/callable.ts';
import { str } from '../../values/python.ts';
import { splitLines } from '../../values/text.ts';
import type { Value } from '../../values/value.ts';
import { MAX_OUTPUT_SIZE } from '../limits.ts';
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

interface Download {
  readonly address: string;
  readonly headers: Headers;
  readonly options: ControllerOptions;
}

function downloadOf(address: string, options: Options, context: LookupContext): Download {
  /** An option that is not given may come from a variable or the environment. */
  const setting = (name: keyof Options): Value => {
    const variable = `ansible_lookup_url_${SETTING_NAMES[name] ?? name}`;
    return options[name] ?? context.variable(variable) ?? process.env[variable.toUpperCase()] ?? null;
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

async function downloadText(
  { address, headers, options }: Download,
  signal: AbortSignal,
  warn: (message: string) => void,
): Promise<string> {
  const url = new URL(address);
  if (url.protocol === 'file:') return readFile(url, { encoding: 'utf8', signal });
  const { requestFromController } = await import('../../http/controller.ts');
  const request = { url, path: writtenPath(address), method: 'GET', headers };
  let response = await requestFromController(request, options, signal);
  // Some servers refuse without saying how to log in.
  if (response.status === 401 && !response.headers['www-authenticate'] && (options.url_username || url.username)) {
    response = await requestFromController(request, { ...options, force_basic_auth: true }, signal);
  }
  if ((headers.authorization || options.force_basic_auth) && !isHome(response.url, url))
    warn(`Credentials did not follow the redirect to ${response.url.host}. Ansible would send them there.`);
  if (response.status >= 300) throw new Error(describeStatus(response));
  return response.body.toString();
}

export const url: BuiltinLookup = lookup(OPTIONS, (terms, options, context) => {
  const downloads = terms.map((term) => downloadOf(asText(term, 'the URL'), options, context));
  const splits = flagOption(options.split_lines, 'split_lines');
  return context.wait(async ({ signal }) => {
    const texts: string[] = [];
    for (const download of downloads) {
      const text = await downloadText(download, signal, context.environment.warn).catch((error: unknown) => {
        throw new UserError(`${download.address.replace(/\/\/[^/]*@/, '//')} could not be read: ${messageOf(error)}`);
      });
      texts.push(text);
    }
    return splits ? texts.flatMap((text) => splitLines(text)) : texts;
  });
});
