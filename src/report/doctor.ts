import { concerns, type Finding, type HostHealth, stepsOf } from '../doctor/findings.ts';
import type { StepReport } from '../doctor/repair.ts';
import type { PlainObject } from '../values/plain.ts';
import { diffLines, paintDiff } from './diffs.ts';
import type { Paint } from './paint.ts';

const DIFF_CONTEXT = 1;
const OUTCOME_COLOURS = { done: 'green', skipped: 'cyan', refused: 'purple', failed: 'red' } as const;

function indented(text: string, label = ''): string[] {
  return text ? text.split('\n').map((line, index) => `    ${(index === 0 ? label : '').padEnd(10)}${line}`) : [];
}

function findingLines(finding: Finding, paint: Paint): string[] {
  const { status, check, summary, evidence, diff, fix, repairable, restarts } = finding;
  const caution = restarts === 'etcd' ? '\nThis may restart etcd, and is refused if that would cost quorum.' : '';
  return [
    status === 'problem'
      ? paint(`  PROBLEM ${check}: ${summary}`, 'red')
      : paint(`  NOT CHECKED ${check}: ${summary}`, 'purple'),
    ...indented(paint(evidence), 'evidence:'),
    ...indented(diff ? paintDiff(diffLines(diff, DIFF_CONTEXT).slice(2), paint) : ''),
    ...indented(paint(fix + caution), repairable ? 'repair:' : 'by hand:'),
  ];
}

function count(number: number, one: string, many = `${one}s`): string {
  return `${number} ${number === 1 ? one : many}`;
}

function hostLines(host: HostHealth, paint: Paint): string[] {
  if (host.unreachable !== undefined) {
    return [
      paint(`${host.name}: UNREACHABLE, so nothing was checked`, 'brightRed'),
      ...indented(paint(host.unreachable), 'evidence:'),
    ];
  }
  const found = concerns(host);
  const passed = host.findings.filter(({ status }) => status === 'ok').map(({ check }) => check);
  const skipped = host.findings.filter(({ status }) => status === 'skipped');
  return [
    found.length > 0
      ? paint(`${host.name}: ${count(found.length, 'finding')}`, 'brightRed')
      : paint(`${host.name}: healthy`, 'green'),
    ...found.flatMap((finding) => findingLines(finding, paint)),
    ...(passed.length > 0 ? [paint(`  passed: ${passed.join(', ')}`, 'grey')] : []),
    ...(skipped.length > 0
      ? [paint(`  does not apply: ${skipped.map(({ check, summary }) => `${check} (${summary})`).join(', ')}`, 'grey')]
      : []),
  ];
}

function verdict(hosts: readonly HostHealth[]): string {
  const found = hosts.flatMap(concerns);
  const problems = found.filter(({ status }) => status === 'problem').length;
  const unreachable = hosts.filter((host) => host.unreachable !== undefined).length;
  const parts = [
    problems > 0 && count(problems, 'problem'),
    found.length > problems && `${count(found.length - problems, 'check')} not made`,
    unreachable > 0 && `${unreachable} unreachable`,
  ];
  return `${count(hosts.length, 'host')}: ${parts.filter(Boolean).join(', ') || 'nothing is wrong'}.`;
}

export function formatHealth(hosts: readonly HostHealth[], paint: Paint): string {
  return [...hosts.map((host) => hostLines(host, paint).join('\n')), verdict(hosts)].join('\n\n');
}

/** What to type next, if `repair` can do anything. */
export function repairAdvice(hosts: readonly HostHealth[]): string[] {
  const names = hosts.filter((host) => stepsOf(host).length > 0).map(({ name }) => name);
  const steps = hosts.flatMap(stepsOf).length;
  return steps > 0 ? [`To mend ${steps} of them, with the same flags: deployctl repair ${names.join(',')}`] : [];
}

export function formatRepairPlan(hosts: readonly HostHealth[], paint: Paint): string {
  const steps = hosts.flatMap((host) =>
    stepsOf(host).map(
      ({ summary, check, subject }) =>
        `${paint(`  ${host.name}: ${summary}`, 'yellow')}  ${paint(`[${check}:${subject}]`, 'grey')}`,
    ),
  );
  return ['To be repaired, one host at a time and in this order:', ...steps].join('\n');
}

export function formatStep({ host, finding, outcome, reason }: StepReport, paint: Paint): string {
  return [
    paint(`  ${host}: ${outcome}: ${finding.summary}`, OUTCOME_COLOURS[outcome]),
    ...indented(paint(reason), 'because:'),
  ].join('\n');
}

function findingFields({
  check,
  status,
  subject,
  summary,
  evidence,
  fix,
  repairable,
  restarts,
  diff,
}: Finding): PlainObject {
  return {
    check,
    status,
    subject,
    summary,
    evidence,
    fix,
    repairable,
    restarts,
    diff: diff && diffLines(diff, DIFF_CONTEXT).join('\n'),
  };
}

export function healthFields(hosts: readonly HostHealth[]): PlainObject[] {
  return hosts.map((host) => ({
    name: host.name,
    status: host.unreachable !== undefined ? 'unreachable' : concerns(host).length > 0 ? 'unhealthy' : 'healthy',
    error: host.unreachable,
    findings: concerns(host).map(findingFields),
    passed: host.findings.filter(({ status }) => status === 'ok').map(({ check }) => check),
    skipped: host.findings
      .filter(({ status }) => status === 'skipped')
      .map(({ check, summary }) => ({ check, summary })),
  }));
}

export function stepFields({ host, finding: { check, subject, summary }, outcome, reason }: StepReport): PlainObject {
  return { host, check, subject, summary, outcome, reason };
}
