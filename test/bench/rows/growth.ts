// How the controller's time and memory grow with the content. The one host is the controller itself.
import { createHash } from 'node:crypto';
import { encryptVault } from '../../../src/formats/vault.ts';
import type { Bench } from '../bench.ts';
import { atMost, cpu, type Line, type Medians, medians, memory, time } from '../figures.ts';

const ITEMS = [2000, 20_000];
const MOST_GROWTH = 12;
const SECRETS = [200, 2000];
const REGISTERED_LINES = 50_000;
const VAULT_PASSWORD = 'benchmark';
/** What two equal runs may differ by. */
const NOISE = 1.1;
const VARIABLES_MB = 50;
const MOST_VARIABLES_MIB = 1.5e9 / 2 ** 20;

const LOOPS = {
  stat: { stat: { path: 'files/{{ item }}' }, register: 'found' },
  set_fact: { set_fact: { 'fact_{{ item }}': '{{ item }}' } },
};

function playLocally(bench: Bench, play: object, flags: string[] = []): Promise<Medians> {
  bench.project.write({ 'local.yml': JSON.stringify([{ hosts: 'localhost', gather_facts: false, ...play }]) });
  const args = ['run', 'local.yml', '-i', 'localhost,', '-c', 'local', ...flags];
  return medians(bench.options.slowRepeats, () => bench.deployctl(args));
}

export async function* loops(bench: Bench): AsyncGenerator<Line> {
  const [few, many] = ITEMS;
  bench.project.write(Object.fromEntries(Array.from({ length: many }, (_, at) => [`files/${at}`, `${at}\n`])));
  for (const [name, task] of Object.entries(LOOPS)) {
    const play = (count: number) => playLocally(bench, { tasks: [{ ...task, loop: `{{ range(${count}) | list }}` }] });
    const [small, large] = [await play(few), await play(many)];
    const measure = `A \`${name}\` loop of ${many} items, CPU against ${few}`;
    yield atMost(MOST_GROWTH, large.cpuSeconds / small.cpuSeconds, measure, `${cpu(large)} against ${cpu(small)}`);
  }
}

async function vaultedValues(count: number): Promise<string> {
  const secret = { id: 'default', password: Buffer.from(VAULT_PASSWORD) };
  const entries = Array.from({ length: count }, async (_, at) => {
    const text = await encryptVault(Buffer.from(createHash('sha1').update(String(at)).digest('hex')), secret);
    return `  - !vault |\n${text.replace(/^(?=.)/gm, '    ')}`;
  });
  return `tokens:\n${(await Promise.all(entries)).join('')}`;
}

/** The added decryption is what the added values cost in a play that registers nothing. */
export async function* vault(bench: Bench): AsyncGenerator<Line> {
  const decrypt = { assert: { that: "tokens | map('length') | min == 40" } };
  const print = [{ command: `seq -f 'line %g of what a program printed' ${REGISTERED_LINES}`, register: 'said' }];
  const play = (tasks: object[]) =>
    playLocally(bench, { vars_files: ['secrets.yml'], tasks }, ['--vault-password-file', 'password']);
  const runs: { alone: Medians; whole: Medians }[] = [];
  for (const count of SECRETS) {
    bench.project.write({ password: VAULT_PASSWORD, 'secrets.yml': await vaultedValues(count) });
    runs.push({ alone: await play([decrypt]), whole: await play([decrypt, ...print, { debug: { var: 'said' } }]) });
  }
  const [small, large] = runs;
  const added = large.alone.cpuSeconds - small.alone.cpuSeconds;
  yield {
    measure: `${SECRETS[1]} vaulted values and ${REGISTERED_LINES} registered lines, CPU against ${SECRETS[0]} values`,
    figures: `${cpu(large.whole)} against ${cpu(small.whole)}; the added decryption takes ${added.toFixed(2)} s`,
    target: 'no more than the added decryption',
    met: large.whole.cpuSeconds <= (small.whole.cpuSeconds + added) * NOISE,
  };
}

export async function* variables(bench: Bench): AsyncGenerator<Line> {
  const machine = (at: number): string => `  - name: machine${at}.example.test
    address: 10.${at >> 16}.${(at >> 8) & 255}.${at & 255}
    rack: ${at % 40}
    roles: [worker, storage]
    labels:
      zone: "zone-${at % 3}"
      managed: true
`;
  let [text, count] = ['machines:\n', 0];
  while (text.length < VARIABLES_MB * 1e6) text += machine(count++);
  bench.project.write({ 'machines.yml': text });
  const tasks = [{ assert: { that: `machines | length == ${count}` } }];
  const run = await playLocally(bench, { vars_files: ['machines.yml'], tasks });
  yield {
    measure: `A file of ${VARIABLES_MB} MB of variables`,
    figures: `${time(run)} and ${memory(run)}`,
    target: 'under 1.5 GB',
    met: run.peakMib < MOST_VARIABLES_MIB,
  };
}
