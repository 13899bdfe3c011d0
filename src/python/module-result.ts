import { ParseError } from '../errors.ts';
import { dumpJson, parseJson } from '../formats/json.ts';
import type { CommandOutput, Diff } from '../host/contract.ts';
import { dictFromPlain } from '../values/plain.ts';
import { str, truthy } from '../values/python.ts';
import type { Dict, Value } from '../values/value.ts';

/** A module's return values, from what it printed. */
export function readModuleResult(output: CommandOutput): Dict {
  const result = printedObject(output.stdout) ?? crashResult(output);
  // It repeats the arguments, secrets included.
  result.delete('invocation');
  dropInternalKeys(result);
  // These speak of what later versions of Ansible will drop.
  result.delete('deprecations');
  const warnings = result.get('warnings');
  if (Array.isArray(warnings)) result.set('warnings', warnings.map(noticeText));
  if (result.get('exception') instanceof Map) result.set('exception', noticeText(result.get('exception') ?? null));
  const status = result.get('rc') ?? 0n;
  if (!result.has('failed') && status !== 0n && status !== '0') result.set('failed', true);
  result.set('changed', truthy(result.get('changed') ?? false));
  return result;
}

function dropInternalKeys(value: Value): void {
  if (Array.isArray(value)) for (const item of value) dropInternalKeys(item);
  if (!(value instanceof Map)) return;
  for (const [key, entry] of value) {
    if (String(key).startsWith('_ansible_')) value.delete(key);
    else dropInternalKeys(entry);
  }
}

/** From the first line that opens an object to the last that closes one, since libraries print things too. */
function printedObject(stdout: string): Dict | undefined {
  const lines = stdout.split('\n');
  const first = lines.findIndex((line) => line.trimStart().startsWith('{'));
  const last = lines.findLastIndex((line) => line.trimEnd().endsWith('}'));
  try {
    const value = first < 0 ? null : parseJson(lines.slice(first, last + 1).join('\n'));
    return value instanceof Map ? value : undefined;
  } catch (error) {
    if (error instanceof ParseError) return undefined;
    throw error;
  }
}

function crashResult({ status, stdout, stderr }: CommandOutput): Dict {
  const reason = stderr.trim().split('\n').at(-1) || `it ended with status ${status} and printed no JSON object`;
  return dictFromPlain({
    failed: true,
    msg: `Module failed: ${reason}`,
    module_stdout: stdout,
    module_stderr: stderr,
    rc: status,
  });
}

/** Since 2.19, a warning or an error is an object around an event. */
function noticeText(notice: Value): string {
  return notice instanceof Map ? noticeText(notice.get('event') ?? notice.get('msg') ?? '') : str(notice);
}

/** The `diff` return value: one mapping or several, each with `before` and `after`, or with `prepared` text. */
export function diffsOf(result: Dict, moduleName: string): Diff[] {
  const entries = [result.get('diff')].flat().filter((entry) => entry instanceof Map);
  return entries.flatMap((entry) => {
    const subject = str(entry.get('after_header') ?? entry.get('before_header') ?? moduleName);
    const [before = '', after = ''] = ['before', 'after'].map((side) => sideText(entry.get(side) ?? ''));
    const note = entry.has('prepared') ? str(entry.get('prepared') ?? '') : undefined;
    return [
      ...(before === after ? [] : [{ subject, before, after }]),
      ...(note ? [{ subject, before: '', after: '', note }] : []),
    ];
  });
}

function sideText(side: Value): string {
  return typeof side === 'string' ? side : `${dumpJson(side, { indent: 4, sortKeys: true, ensureAscii: false })}\n`;
}
