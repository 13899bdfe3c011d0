import semver from 'semver';
import { UserError } from '../../errors.ts';

const CLAUSE = /^(==?|!=|[<>]=?)?\s*(\S+)$/;

function parse(version: string): semver.SemVer | null {
  return semver.parse(version) ?? (/^\d+(\.\d+)?$/.test(version) ? semver.coerce(version) : null);
}

/** Whether a version meets every clause of a range such as `>=1.2.0,!=1.3.0,<2`. A version of `*` is unknown. */
export function satisfies(version: string, range: string): boolean {
  return range.split(',').every((clause) => {
    const [, operator = '=', written = ''] = CLAUSE.exec(clause.trim()) ?? [];
    if (written === '*') return true;
    const bound = parse(written);
    if (!bound)
      throw new UserError(`'${range}' is not a range of versions.`, { hint: "Write one like '>=1.2.0,<2.0.0'." });
    const known = parse(version);
    return known ? semver.cmp(known, operator as semver.Operator, bound) : version === '*';
  });
}

/** Newest first. A pre-release is left out unless it is allowed, or one of the ranges names exactly it. */
export function preferredVersions(versions: readonly string[], ranges: readonly string[], pre: boolean): string[] {
  const isNamed = (version: string) => ranges.some((range) => range.replace(/^==?\s*/, '') === version);
  return versions
    .filter((version) => semver.valid(version) && (pre || !semver.prerelease(version) || isNamed(version)))
    .filter((version) => ranges.every((range) => satisfies(version, range)))
    .sort(semver.rcompare);
}
