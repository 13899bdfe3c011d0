import { DEFAULT_AGENT, type HttpOptions } from '../../../http/contract.ts';
import type { Parameters } from '../../contract.ts';
import { fileParameters } from '../../files/file-parameters.ts';

/** What `uri` and `get_url` both take. */
export const httpParameters = {
  url: {
    type: 'str',
    required: true,
    description: 'The address. Its name is resolved, and the connection made, by the host.',
  },
  headers: { type: 'dict', description: 'More request headers.' },
  http_agent: { type: 'str', default: DEFAULT_AGENT, description: 'The User-Agent header.' },
  url_username: {
    type: 'str',
    aliases: ['user', 'username'],
    description: 'The user for Basic or Digest authentication.',
  },
  url_password: { type: 'str', aliases: ['password'], secret: true, description: 'That user’s password.' },
  force_basic_auth: { type: 'bool', default: false, description: 'Send the credentials without being asked for them.' },
  use_netrc: { type: 'bool', default: true, description: 'Take credentials from the host’s ~/.netrc.' },
  use_proxy: {
    type: 'bool',
    default: true,
    description: 'Go by `http_proxy`, `https_proxy` and `no_proxy` on the host.',
  },
  validate_certs: {
    type: 'bool',
    default: true,
    description: 'Check the server against the host’s certificate authorities.',
  },
  client_cert: { type: 'path', description: 'A PEM certificate on the host, with or without its key.' },
  client_key: { type: 'path', description: 'That certificate’s key.' },
  ciphers: { type: 'list', elements: 'str', description: 'The TLS ciphers to offer, in OpenSSL’s notation.' },
  decompress: { type: 'bool', default: true, description: 'Undo gzip content encoding.' },
  unredirected_headers: {
    type: 'list',
    elements: 'str',
    default: [],
    description: 'Headers to leave out after a redirect.',
  },
  ...fileParameters,
} as const satisfies Parameters;

/** Only those of a task's arguments that say how its request is made. */
export function httpOptionsOf(args: HttpOptions): HttpOptions {
  const { timeout, validate_certs, use_proxy, use_netrc, decompress, follow_redirects, unredirected_headers } = args;
  const { url_username, url_password, force_basic_auth, client_cert, client_key, ca_path, ciphers } = args;
  return {
    ...{ timeout, validate_certs, use_proxy, use_netrc, decompress, follow_redirects, unredirected_headers },
    ...{ url_username, url_password, force_basic_auth, client_cert, client_key, ca_path, ciphers },
  };
}
