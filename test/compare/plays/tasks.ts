// Single tasks. All but `raw` and `copy` stay on the controller, which is what makes a play cheap for Ansible.
import { type Draft, HOSTS, type Mapping, type Place, type Yaml } from './draft.ts';
import { ownTrace, registeredTrace, trace } from './traces.ts';

const COUNT_UP = { set_fact: { count: '{{ count | default(0) | int + 1 }}' } };

function loop(draft: Draft): Mapping {
  const { random } = draft;
  const items = random.weighted<Mapping>([
    [5, { loop: ['a', 'b', 'c'].slice(0, random.between(1, 3)) }],
    [1, { loop: [] }],
    [1, { with_items: ['a', ['b']] }],
    [1, { loop: '{{ group_names }}' }],
    [1, { loop: `{{ ['a', 'b'] if ${draft.someHosts()} else ${random.pick(['[]', 'missing'])} }}` }],
  ]);
  const control = {
    ...draft.maybe(0.15, () => ({ index_var: 'index' })),
    ...draft.maybe(0.1, () => ({ label: random.pick(['{{ item }}', '{{ missing }}']) })),
    ...draft.maybe(draft.classic ? 0 : 0.1, () => ({ break_when: ["item == 'b'"] })),
  };
  return Object.keys(control).length > 0 ? { ...items, loop_control: control } : items;
}

function changing(draft: Draft): Mapping {
  const { random, topics } = draft;
  return {
    ...ownTrace(draft),
    changed_when: random.chance(0.7) || draft.condition(),
    ...draft.maybe(topics.length > 0 ? 0.9 : 0, () => ({ notify: random.several(1, 2, () => random.pick(topics)) })),
  };
}

function failing(draft: Draft): Mapping {
  const fails = draft.random.weighted([
    [6, draft.someHosts()],
    [2, "item | default('b') == 'a'"],
    [1, 'true'],
  ]);
  const undefinedIf = `{{ missing if ${fails} else 'fine' }}`;
  return draft.random.weighted<() => Mapping>([
    [4, () => ({ fail: { msg: 'no' }, when: fails })],
    [2, () => ({ assert: { that: `not (${fails})` } })],
    [2, () => ({ ...changing(draft), debug: { msg: 'judged' }, failed_when: fails })],
    [2, () => ({ set_fact: { v2: undefinedIf } })],
    [1, () => ({ ...COUNT_UP, failed_when: fails })],
    [1, () => ({ ...COUNT_UP, when: `(missing if ${fails} else 'a') == 'a'` })],
    [1, () => ({ ...COUNT_UP, changed_when: `(missing if ${fails} else 'a') == 'a'` })],
    [
      1,
      () => ({
        ...COUNT_UP,
        [draft.random.pick(['delegate_to', 'become', 'environment'])]: '{{ missing }}',
        when: fails,
      }),
    ],
    [1, () => ({ raw: `exit {{ 3 if ${fails} else 0 }}` })],
  ])();
}

/** The project's `ssh` is a script that reaches nothing. */
function unreachable(draft: Draft): Mapping {
  return {
    raw: 'exit 0',
    vars: { ansible_connection: `{{ 'ssh' if ${draft.someHosts()} else 'local' }}` },
    ...draft.maybe(0.3, () => ({ ignore_unreachable: true })),
  };
}

function retrying(draft: Draft): Mapping {
  const { random } = draft;
  return {
    ...COUNT_UP,
    ...draft.maybe(0.85, () => ({ until: `count | int >= ${random.between(1, 4)}` })),
    ...draft.maybe(0.2, () => ({ failed_when: 'count | int < 2' })),
    ...draft.maybe(0.8, () => ({ retries: random.between(0, 2) })),
    delay: 0,
  };
}

function setting(draft: Draft): Mapping {
  const { random } = draft;
  return random.weighted<() => Mapping>([
    [3, () => COUNT_UP],
    [3, () => ({ set_fact: { ...draft.definitions('fact'), ...draft.maybe(0.3, () => ({ cacheable: true })) } })],
    [1, () => ({ set_fact: draft.definitions('delegated'), delegate_to: random.pick(HOSTS), delegate_facts: true })],
    [1, () => ({ group_by: { key: 'made' } })],
    [1, () => ({ add_host: { name: random.pick([...HOSTS, 'h4']), groups: 'made', ...draft.definitions('added') } })],
    [
      2,
      () => {
        const file = `${draft.name('included')}.yml`;
        draft.files[`vars/${file}`] = draft.definitions('include_vars');
        return { include_vars: file };
      },
    ],
  ])();
}

function writing(draft: Draft): Mapping {
  const path = `{{ playbook_dir }}/out/${draft.name('f')}-{{ inventory_hostname }}`;
  const text = "{{ v1 | default('-') }} {{ item | default('-') }} {{ ansible_host }}";
  return {
    ...(draft.random.chance(0.7)
      ? { raw: `echo ${text} >>${path}` }
      : { lineinfile: { path, line: text, create: true, mode: '0644' } }),
    ...draft.maybe(draft.topics.length > 0 ? 0.5 : 0, () => ({ notify: draft.random.pick(draft.topics) })),
  };
}

export function metaTask(draft: Draft, { inRole, inHandler }: Place): Mapping {
  const action = draft.random.weighted([
    [inHandler ? 0 : 8, 'flush_handlers'],
    [3, 'end_host'],
    [1, 'end_play'],
    [1, 'end_batch'],
    [2, 'clear_host_errors'],
    [1, 'clear_facts'],
    [1, 'noop'],
    [inRole && !inHandler && !draft.classic ? 4 : 0, 'end_role'],
  ]);
  return { meta: action, ...draft.maybe(action === 'end_host' ? 0.9 : 0.3, () => ({ when: draft.someHosts() })) };
}

/** A task with keywords at random, and then one that shows its result if that was registered. */
export function simpleTasks(draft: Draft): Yaml[] {
  const { random } = draft;
  const task = random.weighted<(draft: Draft) => Mapping>([
    [5, trace],
    [2, ownTrace],
    [6, changing],
    [6, failing],
    [1, unreachable],
    [2, retrying],
    [5, setting],
    [1, writing],
  ])(draft);
  const keywords = {
    ...draft.maybe(0.5, () => draft.inheritedKeywords()),
    ...draft.maybe(0.25, () => loop(draft)),
    ...draft.maybe(0.06, () => ({ run_once: true })),
    ...draft.maybe(0.06, () => ({ delegate_to: random.pick([...HOSTS, 'localhost']) })),
    ...draft.maybe('debug' in task ? 0 : 0.2, () => ({ ignore_errors: true })),
    ...draft.vars(0.1, 'task'),
  };
  const whole = { ...keywords, ...task };
  return random.chance(0.25) ? [{ ...whole, register: 'r' }, registeredTrace(draft)] : [whole];
}
