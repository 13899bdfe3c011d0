import type { Duplex } from 'node:stream';
import { UserError } from '../errors.ts';

/** Names are in lower case. */
export type Headers = Readonly<Record<string, string>>;

/** Opens a TCP connection: from the controller, or from a host through its SSH connection. */
export type Dial = (address: string, port: number) => Promise<Duplex>;

/** How a request is made, under the names of Ansible's parameters. */
export interface HttpOptions {
  /** Seconds of silence after which the request fails. */
  readonly timeout: number;
  readonly validate_certs: boolean;
  readonly use_proxy: boolean;
  readonly use_netrc: boolean;
  readonly decompress: boolean;
  readonly follow_redirects: 'all' | 'no' | 'none' | 'safe' | 'urllib2' | 'yes';
  readonly url_username?: string;
  readonly url_password?: string;
  readonly force_basic_auth?: boolean;
  readonly client_cert?: string;
  readonly client_key?: string;
  readonly ca_path?: string;
  readonly ciphers?: readonly string[];
  readonly unredirected_headers?: readonly string[];
}

/** For callers that fetch a file and have no parameters for how. */
export const PLAIN_FETCH: HttpOptions = {
  timeout: 10,
  validate_certs: true,
  use_proxy: true,
  use_netrc: true,
  decompress: true,
  follow_redirects: 'urllib2',
};

export const DEFAULT_AGENT = 'ansible-httpget';

/** The machine that a request leaves from, and the options that it goes by. */
export interface Session {
  readonly options: HttpOptions;
  readonly dial: Dial;
  /** `http_proxy`, `no_proxy` and the like, in lower case. */
  readonly proxyVariables: Readonly<Record<string, string | undefined>>;
  /** The text of the user's .netrc, if the options ask for it. */
  readonly netrc: string;
  readonly signal?: AbortSignal;
  /** Reads a certificate or a key that the options name. */
  readFile(path: string): Promise<string>;
  /** The authorities that the machine trusts, or `undefined` for Node's own. */
  readAuthorities(): Promise<string | undefined>;
}

export interface HttpRequest {
  readonly url: URL;
  /** The path and query as the user wrote them, since a `URL` tidies `/./` and `/../` away. */
  readonly path?: string;
  readonly method: string;
  readonly headers: Headers;
  readonly body?: Buffer;
}

export interface HttpResponse {
  readonly status: number;
  readonly reason: string;
  readonly headers: Headers;
  /** The values of the Set-Cookie headers. */
  readonly cookies: readonly string[];
  /** Empty if the body went to a file. */
  readonly body: Buffer;
}

/** Sends one request and follows no redirect. */
export type Exchange = (request: HttpRequest) => Promise<HttpResponse>;

/** No whole response came. */
export class RequestFailure extends UserError {}

/** The connection broke or fell silent, so another attempt may fare better. */
export class LinkFailure extends RequestFailure {}

/** No connection was made, so the server saw no request. The `cause` is what the `Dial` threw. */
export class DialFailure extends LinkFailure {}
