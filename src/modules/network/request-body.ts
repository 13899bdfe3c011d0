import { randomUUID } from 'node:crypto';
import { basename } from 'node:path';
import { dumpJson } from '../../formats/json.ts';
import { str, typeName } from '../../values/python.ts';
import { isDict, type Value } from '../../values/value.ts';
import { ModuleFailure } from '../contract.ts';

export interface EncodedBody {
  readonly bytes: Buffer | undefined;
  readonly type?: string;
}

type FileReader = (path: string) => Promise<Buffer>;

function formEncoded(body: Value): string {
  if (typeof body === 'string') return body;
  const pairs = isDict(body) ? [...body] : body;
  if (!Array.isArray(pairs) || !pairs.every((pair) => Array.isArray(pair) && pair.length === 2)) {
    throw new ModuleFailure('failed to parse body as form_urlencoded: it must be a mapping or a list of pairs');
  }
  const fields = (pairs as [Value, Value][]).flatMap(([name, value]) =>
    [value].flat().flatMap((item): [string, string][] => (item === null ? [] : [[str(name), str(item)]])),
  );
  return new URLSearchParams(fields).toString();
}

async function formPart(name: string, value: Value, readFile: FileReader): Promise<Buffer[]> {
  const field = (key: string): string | undefined =>
    isDict(value) && value.get(key) != null ? str(value.get(key) ?? '') : undefined;
  const [filename, content] = isDict(value) ? [field('filename'), field('content')] : [undefined, str(value)];
  if (filename === undefined && content === undefined) {
    throw new ModuleFailure(`failed to parse body as form-multipart: '${name}' needs a filename or content`);
  }
  const quoted = (text: string): string => `"${text.replace(/["\r\n]/g, encodeURIComponent)}"`;
  const type =
    field('mime_type')?.replace(/[\r\n]/g, '') ?? (isDict(value) ? 'application/octet-stream' : 'text/plain');
  const disposition = `form-data; name=${quoted(name)}${filename ? `; filename=${quoted(basename(filename))}` : ''}`;
  const head = Buffer.from(`Content-Type: ${type}\r\nContent-Disposition: ${disposition}\r\n\r\n`);
  return [head, content === undefined ? await readFile(filename ?? '') : Buffer.from(content)];
}

async function multipart(body: Value, readFile: FileReader): Promise<EncodedBody> {
  if (!isDict(body)) throw new ModuleFailure(`body must be mapping, cannot be type ${typeName(body)}`);
  const boundary = randomUUID();
  const fields = await Promise.all([...body].map(([name, value]) => formPart(str(name), value, readFile)));
  const parts = fields.flatMap((field) => [Buffer.from(`--${boundary}\r\n`), ...field, Buffer.from('\r\n')]);
  return {
    bytes: Buffer.concat([...parts, Buffer.from(`--${boundary}--\r\n`)]),
    type: `multipart/form-data; boundary=${boundary}`,
  };
}

/** `readFile` reads what a multipart field names on the controller. */
export async function encodeBody(body: Value | undefined, format: string, readFile: FileReader): Promise<EncodedBody> {
  if (format === 'form-multipart') return multipart(body ?? null, readFile);
  const encoded = (text: (given: Value) => string, type?: string): EncodedBody => ({
    bytes: body === undefined ? undefined : Buffer.from(text(body)),
    type,
  });
  if (format === 'json')
    return encoded((given) => (typeof given === 'string' ? given : dumpJson(given)), 'application/json');
  if (format === 'form-urlencoded') return encoded(formEncoded, 'application/x-www-form-urlencoded');
  if (isDict(body) || Array.isArray(body)) {
    throw new ModuleFailure(
      `A ${typeName(body)} cannot be sent as a raw body.`,
      { status: -1 },
      'Set `body_format: json`.',
    );
  }
  return encoded(str);
}
