import { UserError } from '../../../errors.ts';
import type { Host } from '../../../host/contract.ts';

/** Names are in lower case. */
export type Headers = Readonly<Record<string, string>>;

/** How a request is made, under the names of Ansible's parameters. */
export interface HttpOptions {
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

/** For modules that fetch a file and have no parameters for how. */
export const PLAIN_FETCH: HttpOptions = {
  timeout: 10,
  validate_certs: true,
  use_proxy: true,
  use_netrc: true,
  decompress: true,
  follow_redirects: 'urllib2',
};

export interface HttpRequest {
  readonly url: URL;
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

export interface Session {
  readonly host: Host;
  readonly options: HttpOptions;
  /** The proxy variables of the task's environment on the host, in lower case. */
  readonly variables: Readonly<Record<string, string>>;
  readonly netrc: string;
  readonly hasCurl: boolean;
}

/** Sends one request and follows no redirect. */
export type Exchange = (request: HttpRequest) => Promise<HttpResponse>;

/** No response came. */
export class RequestFailure extends UserError {}
