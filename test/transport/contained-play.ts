import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import type { Project } from '../project.ts';

/** Every byte, and the keys that detach from a container, in more than a request holds. */
const BLOB = Buffer.alloc(3_000_000, Buffer.from([0x10, 0x11, ...Array(256).keys()]));

/** What any container must do. It needs only BusyBox. */
export const CONTAINED_FILES = {
  blob: BLOB,
  'common.yml': `
- hosts: all
  gather_facts: false
  vars: {seconds: "4321{{ groups.all.index(inventory_hostname) }}"}
  tasks:
    - copy: {src: blob, dest: /tmp/blob}
    - fetch: {src: /tmp/blob, dest: "back/{{ inventory_hostname }}", flat: true}
    - {command: sh -c 'exit 3', register: exited, failed_when: exited.rc != 3}
    - {shell: "sleep {{ seconds }} & sleep {{ seconds }}", timeout: 2, ignore_errors: true}
    - shell: "! cat /proc/[0-9]*/cmdline | tr '\\\\0' ' ' | grep 'slee[p] {{ seconds }}'"
    - {reboot: , register: rebooted, failed_when: "'not possible over' not in rebooted.msg"}
    - {ansible.posix.synchronize: {src: blob, dest: /tmp/b}, register: synced, failed_when: "'needs SSH' not in synced.msg"}
    - when: ansible_connection is not search('chroot')
      block:
        - wait_for: {port: 8123, state: stopped, timeout: 30}
        - shell: busybox httpd -p 127.0.0.1:8123 -h /tmp </dev/null >/dev/null 2>&1
        - wait_for: {port: 8123, timeout: 30}
        - get_url: {url: "http://127.0.0.1:8123/blob", dest: /tmp/got}
        - {uri: {url: "http://127.0.0.1:8123/none", status_code: 404}, loop: [1, 2, 3, 4, 5]}
        - command: cmp /tmp/blob /tmp/got
`,
};

export function expectFetchedWhole(project: Project, hosts: string[]): void {
  for (const host of hosts) expect(readFileSync(project.path(`back/${host}`)).equals(BLOB), host).toBe(true);
}
