// A play tells what ran, and with which values, through `debug` messages that have a mark of their own.
import type { Draft, Mapping } from './draft.ts';

const shown = (name: string): string => `${name}={{ ${name} | default('-') }}`;
const listed = (name: string): string => `${name}={{ ${name} | default([]) | join(',') }}`;

const OWN_STATE: readonly string[] = [
  shown('count'),
  shown('role_name'),
  shown('ansible_check_mode'),
  shown('ansible_loop_var'),
  shown('ansible_host'),
  shown('ansible_connection'),
  shown('ansible_timeout'),
  shown('ansible_facts.v1'),
  shown('ansible_failed_task.action'),
  shown('ansible_failed_result.failed'),
  shown('hostvars[inventory_hostname].v1'),
  listed('group_names'),
  listed('ansible_parent_role_names'),
  listed('ansible_play_hosts_all'),
];

const OTHERS_STATE: readonly string[] = [
  listed('ansible_play_hosts'),
  listed('ansible_play_batch'),
  shown('hostvars.h1.count'),
  shown('hostvars.h2.v1'),
  "made={{ groups.made | default([]) | sort | join(',') }}",
];

const FIELDS = 'changed failed skipped unreachable attempts item index failed_when_result skip_reason rc'.split(' ');
const fieldsOf = (result: string): string =>
  `{% for k in ${JSON.stringify(FIELDS).replaceAll('"', "'")} if k in ${result} %}{{ k }}={{ ${result}[k] }},{% endfor %}`;
const REGISTERED = `r={% if r is defined %}${fieldsOf('r')}{% for each in r.results | default([]) %}(${fieldsOf('each')}){% endfor %}{% endif %}`;

function message(draft: Draft, parts: readonly string[]): Mapping {
  return { debug: { msg: `<{{ inventory_hostname }}|${[draft.name('t'), ...parts].join('|')}>` } };
}

/** A task that shows only its own host's state, so that it may also change or fail. */
export function ownTrace(draft: Draft): Mapping {
  return message(draft, [shown('v1'), shown('v2'), shown('item'), shown('outer'), draft.random.pick(OWN_STATE)]);
}

/** Ansible's hosts race within a task, so only a task that changes nothing reads the others. */
export function trace(draft: Draft): Mapping {
  const parts = [shown('v1'), shown('v2'), shown('outer'), draft.random.pick(OWN_STATE)];
  return message(draft, [...parts, draft.random.pick(OTHERS_STATE)]);
}

export function registeredTrace(draft: Draft): Mapping {
  return message(draft, [REGISTERED, shown('count')]);
}

/** The traces that a run printed, by host. */
export function tracesIn(stdout: string): Record<string, string[]> {
  const traces: Record<string, string[]> = {};
  for (const [, host = '', text = ''] of stdout.matchAll(/"msg": "<(h\d)\|([^{}<>]*)>"/g))
    traces[host] = [...(traces[host] ?? []), text];
  return traces;
}
