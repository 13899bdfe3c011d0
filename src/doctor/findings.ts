import { EXIT } from '../engine/exit-codes.ts';
import type { Diff } from '../host/contract.ts';
import { str, truthy } from '../values/python.ts';
import type { Dict } from '../values/value.ts';

export type CheckStatus = 'ok' | 'skipped' | 'unchecked' | 'problem';

/** One thing that a check says of a host. */
export interface Finding {
  readonly check: string;
  readonly status: CheckStatus;
  readonly subject: string;
  readonly summary: string;
  readonly evidence: string;
  readonly fix: string;
  readonly repairable: boolean;
  /** The program that the repair restarts. */
  readonly restarts?: string;
  readonly diff?: Diff;
  /** It may pass by itself once its cause is mended. */
  readonly settles: boolean;
  /** As the role gave it, for the role's fix. */
  readonly given: Dict;
}

export interface HostHealth {
  readonly name: string;
  /** Why the host could not be reached. */
  readonly unreachable?: string;
  readonly findings: readonly Finding[];
}

export function findingFrom(given: Dict, diffs: readonly Diff[] = []): Finding {
  const text = (key: string): string => str(given.get(key) ?? '').trim();
  const subject = text('subject') || text('summary');
  return {
    check: text('check'),
    status: text('status') as CheckStatus,
    subject,
    summary: text('summary'),
    evidence: text('evidence'),
    fix: text('fix'),
    repairable: truthy(given.get('repair') ?? false),
    restarts: text('restarts') || undefined,
    diff: diffs.find((diff) => diff.subject === subject && diff.before !== ''),
    settles: truthy(given.get('settles') ?? false),
    given,
  };
}

/** A check that could not be made is no more a pass than one that failed. */
export function concerns({ findings }: HostHealth): Finding[] {
  return findings.filter(({ status }) => status === 'problem' || status === 'unchecked');
}

export function stepsOf(host: HostHealth): Finding[] {
  return concerns(host).filter(({ repairable }) => repairable);
}

export function isAmong(findings: readonly Finding[], { check, subject }: Finding): boolean {
  return findings.some((other) => other.check === check && other.subject === subject);
}

export function exitCodeOfHealth(hosts: readonly HostHealth[]): number {
  if (hosts.some(({ unreachable }) => unreachable !== undefined)) return EXIT.unreachable;
  return hosts.some((host) => concerns(host).length > 0) ? EXIT.drift : EXIT.ok;
}
