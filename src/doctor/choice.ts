import { UserError } from '../errors.ts';
import { concerns, type Finding, type HostHealth } from './findings.ts';

/** Whether one of the words of `--only`, each a check or CHECK:SUBJECT, means this finding. */
export function isNamedBy(only: readonly string[], { check, subject }: Finding): boolean {
  return only.includes(check) || only.includes(`${check}:${subject}`);
}

/** A mistyped name would otherwise pass for a repair that had nothing to do. */
export function refuseUnknownNames(only: readonly string[], hosts: readonly HostHealth[]): void {
  if (hosts.every(({ unreachable }) => unreachable !== undefined)) return;
  const findings = hosts.flatMap((host) => host.findings);
  const unknown = only.find((name) => !findings.some((finding) => isNamedBy([name], finding)));
  if (unknown === undefined) return;
  const names = new Set(hosts.flatMap(concerns).map(({ check, subject }) => `'${check}:${subject}'`));
  throw new UserError(`--only ${unknown} names no check and no finding.`, {
    hint: names.size > 0 ? `The findings are ${[...names].join(', ')}.` : 'These hosts have no finding.',
  });
}
