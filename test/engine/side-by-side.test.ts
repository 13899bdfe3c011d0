import { expect, test } from 'vitest';
import { runCli } from '../project.ts';

const HOSTS = 'h1 peer=h2 own=one\nh2 peer=h1 own=two\n';
const SLOW_ON_H2 = "{{ lookup('pipe', 'sleep 0.3') if inventory_hostname == 'h2' else '' }}";

async function play(tasks: object[]): Promise<void> {
  const site = JSON.stringify([{ hosts: 'all', gather_facts: false, tasks }]);
  const { exitCode, output } = await runCli({ hosts: HOSTS, 'site.yml': site }, [
    'run',
    'site.yml',
    '-i',
    'hosts',
    '-c',
    'local',
  ]);
  expect(exitCode, output).toBe(0);
}

test('a host that waits still sees the others as they were when the task began', () =>
  play([
    { set_fact: { x: '{{ own }}' } },
    { set_fact: { x: `${SLOW_ON_H2}{{ hostvars[peer].x }}` } },
    { assert: { that: "[hostvars.h1.x, hostvars.h2.x] == ['two', 'one']" } },
  ]));

test('hosts that take turns see what those before them have set', () =>
  play([
    { set_fact: { x: "{{ hostvars[peer].x | default('') }}{{ own }}" }, throttle: 1 },
    { assert: { that: "hostvars.h2.x == 'onetwo'" } },
  ]));

test('hosts join a group in their own order, whichever ends first', () =>
  play([
    { group_by: { key: `some${SLOW_ON_H2.replace('h2', 'h1')}` } },
    { assert: { that: "groups.some == ['h1', 'h2']" } },
  ]));

test('a loop leaves the last value of each fact, on each host that it was meant for', () =>
  play([
    { set_fact: { sum: '{{ sum | default([]) + [item] }}' }, loop: [1, 2, 3], when: 'item < 3', register: 'each' },
    { set_fact: { '{{ item }}': '{{ own }}' }, loop: ['a', 'b'] },
    { set_fact: { given: '{{ item }}' }, loop: ['h1', 'h2'], delegate_to: '{{ item }}', delegate_facts: true },
    { assert: { that: ['sum == [1, 2]', 'each.results[0].ansible_facts.sum == [1]', '[a, b] == [own, own]'] } },
    { assert: { that: 'given == inventory_hostname' } },
  ]));
