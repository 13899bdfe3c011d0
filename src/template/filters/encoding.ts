import { createHash, getHashes } from 'node:crypto';
import { UserError } from '../../errors.ts';
import { encodeText } from '../../values/bytes.ts';
import { codecNamed } from '../../values/codecs.ts';
import { str, truthy } from '../../values/python.ts';
import type { Value } from '../../values/value.ts';
import { define, type FunctionTable, simple } from './define.ts';
import { passwordHash } from './password-hash.ts';

const ANSIBLE_NAMESPACE = '361E6D51-FAEC-444A-9079-341386DA8E2E';

const BASE64_SIGNATURE = { encoding: 'utf-8', urlsafe: false };

const b64encode = define(BASE64_SIGNATURE, (input, { encoding, urlsafe }) => {
  const encoded = codecNamed(str(encoding)).encode(str(input)).toString('base64');
  return truthy(urlsafe) ? encoded.replaceAll('+', '-').replaceAll('/', '_') : encoded;
});

const b64decode = define(BASE64_SIGNATURE, (input, { encoding, urlsafe }) => {
  const text = str(input).replace(truthy(urlsafe) ? /[^\w+/=-]/g : /[^a-zA-Z\d+/=]/g, '');
  const length = text.includes('=') ? text.indexOf('=') : text.length;
  if (length % 4 === 1 || text.length < Math.ceil(length / 4) * 4)
    throw new UserError('Incorrect padding: this is not base64');
  return codecNamed(str(encoding)).decode(Buffer.from(text, 'base64'));
});

function digest(input: Value, algorithm: string): string {
  const name = algorithm
    .toLowerCase()
    .replace('_', '-')
    .replace(/^blake2b$/, '$&512')
    .replace(/^blake2s$/, '$&256');
  if (!getHashes().includes(name)) throw new UserError(`unsupported hash type ${algorithm}`);
  return createHash(name)
    .update(encodeText(str(input)))
    .digest('hex');
}

/** A name-based UUID, version 5. */
function toUuid(name: string, namespace: string): string {
  const prefix = namespace.replace(/^urn:uuid:|[{}-]/g, '');
  if (!/^[\da-f]{32}$/i.test(prefix)) throw new UserError(`the namespace '${namespace}' is not a UUID`);
  const bytes = createHash('sha1').update(prefix, 'hex').update(name).digest();
  bytes[6] = (bytes.readUInt8(6) & 0x0f) | 0x50;
  bytes[8] = (bytes.readUInt8(8) & 0x3f) | 0x80;
  return bytes.toString('hex', 0, 16).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

export const encodingFilters: FunctionTable = {
  b64decode,
  b64encode,
  checksum: simple((input) => digest(input, 'sha1')),
  hash: define({ hashtype: 'sha1' }, (input, { hashtype }) => digest(input, str(hashtype))),
  md5: simple((input) => digest(input, 'md5')),
  password_hash: passwordHash,
  sha1: simple((input) => digest(input, 'sha1')),
  to_uuid: define({ namespace: ANSIBLE_NAMESPACE }, (input, { namespace }) => toUuid(str(input), str(namespace))),
};
