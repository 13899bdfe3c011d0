import { readFile } from 'node:fs/promises';
import { describeStatus, writtenPath } from '../../http/client.ts';
import type { Headers } from '../../http/contract.ts';
import { type ControllerOptions, requestFromController } from '../../http/controller.ts';

/** One GET request of the `url` lookup. */
export interface Download {
  readonly address: string;
  readonly headers: Headers;
  readonly options: ControllerOptions;
}

export async function downloadText({ address, headers, options }: Download, signal?: AbortSignal): Promise<string> {
  const url = new URL(address);
  if (url.protocol === 'file:') return readFile(url, { encoding: 'utf8', signal });
  const request = { url, path: writtenPath(address), method: 'GET', headers };
  let response = await requestFromController(request, options, signal);
  // Some servers refuse without saying how to log in.
  if (response.status === 401 && !response.headers['www-authenticate'] && (options.url_username || url.username)) {
    response = await requestFromController(request, { ...options, force_basic_auth: true }, signal);
  }
  if (response.status >= 300) throw new Error(describeStatus(response));
  return response.body.toString();
}
