/** A deliberate difference: the start of its row in docs/compatibility.md, and the warning that deployctl gives for it. */
export interface Listed {
  readonly row: string;
  readonly warning: RegExp;
}

export const LISTED: readonly Listed[] = [
  { row: 'When a task under `run_once` or `any_errors_fatal` fails', warning: /sends every host to 'rescue'/ },
  { row: 'When such a task fails in a `rescue`', warning: /would first send them through it/ },
  { row: 'When a task under `run_once` fails in a block with `always`', warning: /innermost one on one host only/ },
  { row: 'When such a task fails a batch with a host that is unreachable', warning: /whole batch ends the run/ },
  { row: 'Under `max_fail_percentage`, a host that fails', warning: /Ansible would not count it/ },
  { row: 'After a task that a handler includes has failed', warning: /would pass over that flush/ },
  { row: '`ignore_unreachable` under `run_once`', warning: /as 'ignore_unreachable' says/ },
  { row: 'A template in `ignore_errors`', warning: /takes any template in 'ignore_errors' for true/ },
  { row: '`meta: end_role` before an `import_role`', warning: /skips all the rest of its role/ },
  { row: 'An imported role fails in a block of a role that is not played again', warning: /and forget the failure/ },
  { row: 'An `import_tasks` below a looped include', warning: /import tasks below this looped include/ },
  { row: '`--skip-tags always` or `tagged`', warning: /drop the handlers and repeat the roles/ },
  { row: '`meta: end_host`, `end_batch` or `end_play` in a block', warning: /not directly in the 'rescue'/ },
  { row: 'A missing include in a block with `rescue`', warning: /rescued like any task/ },
  { row: 'In a looped include each host keeps its own order', warning: /includes these in its own order/ },
  { row: 'After `meta: clear_host_errors`', warning: /Failed hosts go on only after/ },
  { row: 'A task does not fail for a keyword that it does not use', warning: /for a task that does not use it/ },
  { row: "A delegate's connection variables in the inventory", warning: /made from its own inventory_hostname/ },
  { row: 'Classic rules: a registered loop', warning: /only its items would/ },
  { row: '`ansible_facts` in `until`', warning: /reads the facts that this task has returned/ },
];
