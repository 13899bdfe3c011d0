// How time and memory grow with the number of hosts.
import type { Bench } from '../bench.ts';
import { atMost, type Line, type Medians, medians, memory, type Sample, time } from '../figures.ts';

const FACTOR = 10;
const MOST_GROWTH = 12;
const FLEET_FACTOR = 25;
const MOST_MIB = 500;

const CONTROLLER_PLAYBOOK = `
- hosts: nodes
  gather_facts: false
  tasks:
    - set_fact:
        number: "{{ inventory_hostname | regex_replace('^n', '') | int }}"
    - group_by:
        key: "rack{{ number | int % 10 }}"
    - debug:
        msg: "{{ inventory_hostname }} follows {{ hostvars[groups.nodes[0]].number }} in {{ group_names | join(',') }}"
      register: said
    - debug:
        msg: "{{ item }} of {{ ansible_play_hosts | length }}"
      loop: [a, b, c]
      when: item != 'b'
    - assert:
        that: [said.msg is search(inventory_hostname), zone == 'east']
        quiet: true
`;

export async function* scale(bench: Bench): AsyncGenerator<Line> {
  const { hosts: few, repeats, slowRepeats } = bench.options;
  const timeHosts = async (count: number, runs: number): Promise<Medians> => {
    const hosts = await bench.hosts(count);
    await bench.play('deployctl', hosts);
    return bench.converged('deployctl', hosts, runs);
  };
  const small = await timeHosts(few, repeats);
  const large = await timeHosts(few * FACTOR, slowRepeats);
  const measure = `${few * FACTOR} converged hosts, time against ${few}`;
  yield atMost(MOST_GROWTH, large.seconds / small.seconds, measure, `${time(large)} against ${time(small)}`);
}

export async function* fleet(bench: Bench): AsyncGenerator<Line> {
  const { lab } = bench;
  const [bastion, ...hosts] = (await bench.hosts(bench.options.hosts * FLEET_FACTOR + 1)).toReversed();
  const line = (way: string, run: Medians): Line => ({
    measure: `${hosts.length} hosts, ${way}`,
    figures: `all finished in ${time(run)}, with ${memory(run)}`,
    target: `all finish, under ${MOST_MIB} MiB`,
    met: run.peakMib < MOST_MIB,
  });
  yield line('directly, first run', await bench.play('deployctl', hosts));
  const vars = { ansible_ssh_common_args: `-F ${lab.sshConfigFile} -J ${bastion.name}` };
  yield line('through one bastion, converged', await bench.converged('deployctl', hosts, 1, { vars }));
}

export function controllerRun(bench: Bench, count: number): Promise<Sample> {
  const hosts = Array.from({ length: count }, (_, at) => `n${at} zone=east\n`).join('');
  bench.project.write({ 'hosts.ini': `[nodes]\n${hosts}`, 'controller.yml': CONTROLLER_PLAYBOOK });
  return bench.deployctl(['run', 'controller.yml', '-i', 'hosts.ini']);
}

export async function* inventory(bench: Bench): AsyncGenerator<Line> {
  const { inventoryHosts: many, slowRepeats } = bench.options;
  const few = Math.ceil(many / FACTOR);
  const timeHosts = (count: number): Promise<Medians> => medians(slowRepeats, () => controllerRun(bench, count));
  const [small, large] = [await timeHosts(few), await timeHosts(many)];
  const measure = (what: string) => `${many} inventory hosts with controller-only tasks, ${what} against ${few}`;
  yield atMost(MOST_GROWTH, large.seconds / small.seconds, measure('time'), `${time(large)} against ${time(small)}`);
  yield atMost(
    MOST_GROWTH,
    large.peakMib / small.peakMib,
    measure('memory'),
    `${memory(large)} against ${memory(small)}`,
  );
}
