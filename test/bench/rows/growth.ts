// How the controller's time and memory grow with the content. The one host is the controller itself.
import { createHash, pbkdf2Sync } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { encryptVault } from '../../../src/formats/vault.ts';
import { cliFile } from '../../project.ts';
import type { Bench } from '../bench.ts';
import { atMost, cpu, type Line, type Medians, medians, memory, time } from '../figures.ts';

const OWN_CPU = fileURLToPath(new URL('../own-cpu.cjs', import.meta.url));
const ITEMS = [2000, 20_000];
const MOST_GROWTH = 12;
const SECRETS = [200, 2000];
const REGISTERED_LINES = 50_000;
const VAULT_PASSWORD = 'benchmark';
/** What two equal runs may differ by. */
const NOISE = 1.1;
/** Just under the limit on tokens. */
const LARGEST_MB = 12;
const TOO_LARGE_MB = 50;
const REFUSED = 4;
const MOST_VARIABLES_MIB = 1.5e9 / 2 ** 20;

const LOOPS = {
  stat: { stat: { path: 'files/{{ item }}' }, register: 'found' },
  set_fact: { set_fact: { 'fact_{{ item }}': '{{ item }}' } },
};

/** Writes the play, and gives the arguments that run it. */
function localRun(bench: Bench, play: object): string[] {
  bench.project.write({ 'local.yml': JSON.stringify([{ hosts: 'localhost', gather_facts: false, ...play }]) });
  return ['run', 'local.yml', '-i', 'localhost,', '-c', 'local'];
}

function playLocally(bench: Bench, play: object, flags: string[] = []): Promise<Medians> {
  const command = [process.execPath, '--require', OWN_CPU, cliFile, ...localRun(bench, play), ...flags];
  return medians(bench.options.slowRepeats, async () => ({
    ...(await bench.time(command)),
    cpuSeconds: Number(bench.project.read('own-cpu')),
  }));
}

export async function* loops(bench: Bench): AsyncGenerator<Line> {
  const [few, many] = ITEMS;
  bench.project.write(Object.fromEntries(Array.from({ length: many }, (_, at) => [`files/${at}`, `${at}\n`])));
  for (const [name, task] of Object.entries(LOOPS)) {
    const play = (count: number) => playLocally(bench, { tasks: [{ ...task, loop: `{{ range(${count}) | list }}` }] });
    const [small, large] = [await play(few), await play(many)];
    const measure = `A \`${name}\` loop of ${many} items, CPU against ${few}`;
    const figures = `${cpu(large)} in ${time(large)} against ${cpu(small)} in ${time(small)}`;
    yield atMost(MOST_GROWTH, large.cpuSeconds / small.cpuSeconds, measure, figures);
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

/** What the format itself asks for each value: 10,000 rounds of PBKDF2. */
function decryptionSeconds(count: number): number {
  const before = process.cpuUsage();
  for (let done = 0; done < count; done++) pbkdf2Sync(VAULT_PASSWORD, String(done), 10_000, 80, 'sha256');
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1e6;
}

export async function* vault(bench: Bench): AsyncGenerator<Line> {
  const [few, many] = SECRETS;
  const tasks = [
    { assert: { that: "tokens | map('length') | min == 40" } },
    { command: `seq -f 'line %g of what a program printed' ${REGISTERED_LINES}`, register: 'said' },
    { debug: { var: 'said' } },
  ];
  const play = async (count: number): Promise<Medians> => {
    bench.project.write({ password: VAULT_PASSWORD, 'secrets.yml': await vaultedValues(count) });
    return playLocally(bench, { vars_files: ['secrets.yml'], tasks }, ['--vault-password-file', 'password']);
  };
  const [small, large] = [await play(few), await play(many)];
  const added = decryptionSeconds(many - few);
  yield {
    measure: `${many} vaulted values and ${REGISTERED_LINES} registered lines, CPU against ${few} values`,
    figures: `${cpu(large)} against ${cpu(small)}; the added keys alone take ${added.toFixed(2)} s`,
    target: 'no more than the added decryption',
    met: large.cpuSeconds <= (small.cpuSeconds + added) * NOISE,
  };
}

function machines(megabytes: number): { text: string; count: number } {
  const machine = (at: number): string => `  - name: machine${at}.example.test
    address: 10.${at >> 16}.${(at >> 8) & 255}.${at & 255}
    rack: ${at % 40}
    roles: [worker, storage]
    labels:
      zone: "zone-${at % 3}"
      managed: true
`;
  let [text, count] = ['machines:\n', 0];
  while (text.length < megabytes * 1e6) text += machine(count++);
  return { text, count };
}

export async function* variables(bench: Bench): AsyncGenerator<Line> {
  for (const [megabytes, exitCode] of [
    [LARGEST_MB, 0],
    [TOO_LARGE_MB, REFUSED],
  ]) {
    const { text, count } = machines(megabytes);
    const tasks = [{ assert: { that: `machines | length == ${count}` } }];
    bench.project.write({ 'machines.yml': text });
    const args = localRun(bench, { vars_files: ['machines.yml'], tasks });
    const run = await medians(bench.options.slowRepeats, () => bench.deployctl(args, exitCode));
    yield {
      measure: `A YAML file of ${megabytes} MB of variables`,
      figures: `${exitCode === REFUSED ? 'refused' : 'read'} in ${time(run)}, with ${memory(run)}`,
      target: 'under 1.5 GB, or refused',
      met: run.peakMib < MOST_VARIABLES_MIB,
    };
  }
}
