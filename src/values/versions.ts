import { UserError } from '../errors.ts';
import { compare } from './compare.ts';
import type { Value } from './value.ts';

export const VERSION_SCHEMES = ['loose', 'strict', 'semver', 'semantic', 'pep440'] as const;
export type VersionScheme = (typeof VERSION_SCHEMES)[number];

const STRICT = /^(\d+)\.(\d+)(?:\.(\d+))?(?:([ab])(\d+))?$/;
const SEMANTIC = /^(0|[1-9]\d*)\.(0|[1-9]\d*)\.(0|[1-9]\d*)(?:-([\w-]+(?:\.[\w-]+)*))?(?:\+[\w-]+(?:\.[\w-]+)*)?$/;
const PEP_440 =
  /^v?(?:(\d+)!)?(\d+(?:\.\d+)*)(?:[-_.]?(alpha|a|beta|b|preview|pre|c|rc)[-_.]?(\d*))?(?:-(\d+)|[-_.]?(?:post|rev|r)[-_.]?(\d*))?(?:[-_.]?dev[-_.]?(\d*))?(?:\+([a-z\d]+(?:[-_.][a-z\d]+)*))?$/;

const isNumber = (part: string): boolean => /^\d+$/.test(part);

/** Each scheme turns a version into a list that sorts as the version does, or `undefined` if it is not valid. */
const SORT_KEYS: Readonly<Record<VersionScheme, (version: string) => Value | undefined>> = {
  loose: (version) =>
    version
      .split(/(\d+|[a-z]+|\.)/)
      .filter((part) => part !== '' && part !== '.')
      .map((part) => (isNumber(part) ? BigInt(part) : part)),
  strict: (version) => {
    const [found, major = '', minor = '', patch = '', stage = 'final', serial = ''] = STRICT.exec(version) ?? [];
    return found && [BigInt(major), BigInt(minor), BigInt(patch), stage, BigInt(serial)];
  },
  semver: semanticKey,
  semantic: semanticKey,
  pep440: pep440Key,
};

function semanticKey(version: string): Value | undefined {
  const [found, major = '', minor = '', patch = '', preview] = SEMANTIC.exec(version) ?? [];
  const identifiers = preview?.split('.').map((part) => (isNumber(part) ? [0n, BigInt(part)] : [1n, part]));
  return found && [BigInt(major), BigInt(minor), BigInt(patch), preview === undefined, identifiers ?? []];
}

function pep440Key(version: string): Value | undefined {
  const [found, epoch = '', release = '', stage, serial = '', shortPost, post = shortPost, dev, local] =
    PEP_440.exec(version.trim().toLowerCase()) ?? [];
  const stageless = dev !== undefined && post === undefined ? -Infinity : Infinity;
  return (
    found && [
      BigInt(epoch),
      release
        .replace(/(?:\.0+)+$/, '')
        .split('.')
        .map(BigInt),
      stage === undefined ? stageless : ({ a: 0, b: 1 }[stage.charAt(0)] ?? 2),
      BigInt(serial),
      post === undefined ? -Infinity : BigInt(post),
      dev === undefined ? Infinity : BigInt(dev),
      local?.split(/[-_.]/).map((part) => (isNumber(part) ? [1n, BigInt(part)] : [0n, part])) ?? [],
    ]
  );
}

/** Negative, zero or positive, by one of the schemes of Ansible's `version` test. */
export function compareVersions(a: string, b: string, scheme: VersionScheme = 'loose'): number {
  const [left = null, right = null] = [a, b].map((version) => {
    const key = SORT_KEYS[scheme](version);
    if (!key) throw new UserError(`'${version}' is not a valid ${scheme} version`);
    return key;
  });
  try {
    return compare(left, right);
  } catch (cause) {
    const hint = "One has a letter where the other has a number; a leading 'v' on only one is the usual cause.";
    throw new UserError(`the versions '${a}' and '${b}' cannot be compared`, { hint, cause });
  }
}
