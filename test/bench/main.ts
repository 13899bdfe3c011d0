// `npm run bench`: measures on lab hosts, and prints a Markdown table, each line as soon as it is known.
import { cpus, totalmem } from 'node:os';
import { resolve } from 'node:path';
import { Command, InvalidArgumentError, Option } from 'commander';
import { Lab } from '../lab/lab.ts';
import { prepareAnsible, prepareLab } from '../setup/prepare.ts';
import { BENCH } from '../setup/requirements.ts';
import { Bench, type BenchOptions, workloadFile } from './bench.ts';
import { formatLine, TABLE_HEAD } from './figures.ts';
import { baseline } from './rows/baseline.ts';
import { loops, variables, vault } from './rows/growth.ts';
import { copy, roundTrips } from './rows/network.ts';
import { converged, distant, exec, fresh, python } from './rows/peers.ts';
import { fleet, inventory, scale } from './rows/scale.ts';
import { tree } from './rows/tree.ts';

/** `scale` comes last because `fleet` has by then made and converged its hosts. */
const ROWS = {
  baseline,
  converged,
  exec,
  'round-trips': roundTrips,
  fresh,
  python,
  distant,
  inventory,
  loops,
  vault,
  variables,
  copy,
  tree,
  fleet,
  scale,
};
type RowName = keyof typeof ROWS;
const ROW_NAMES = Object.keys(ROWS) as RowName[];

function positive(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number above 0.');
  return Number(text);
}

/** Whether every target was met. A row that breaks does not stop the next. */
async function measure(bench: Bench, name: RowName): Promise<boolean> {
  let allMet = true;
  try {
    for await (const line of ROWS[name](bench)) {
      console.log(formatLine(line));
      allMet &&= line.met !== false;
    }
    return allMet;
  } catch (error) {
    const { message } = error as Error;
    console.log(formatLine({ measure: name, figures: `not measured: ${message.split('\n')[0]}`, met: false }));
    if (message.includes('\n')) console.error(message);
    return false;
  }
}

async function run(workload: string | undefined, flags: Omit<BenchOptions, 'workload'> & { rows: RowName[] }) {
  const obstacle = (await prepareLab(BENCH)) ?? (await prepareAnsible());
  if (obstacle) throw new Error(`Nothing can be measured, because ${obstacle}.`);
  const lab = await Lab.start();
  const bench = new Bench(lab, {
    ...flags,
    workload: workload ? resolve(process.env.INIT_CWD ?? '', workload) : workloadFile('node-prep.yml'),
  });
  const hardware = `${cpus().length} cores (${cpus()[0].model}), ${(totalmem() / 2 ** 30).toFixed(0)} GiB`;
  console.log(`${hardware}, shared by the controller and the hosts. Node ${process.version}.`);
  console.log(`Medians of ${flags.repeats} runs, or of ${flags.slowRepeats} where a run is slow.\n\n${TABLE_HEAD}`);
  for (const name of flags.rows) if (!(await measure(bench, name))) process.exitCode = 1;
  await lab.stop();
}

const program = new Command('npm run bench --')
  .description('Measure deployctl against its targets. The exit code is 1 if one is missed.')
  .argument('[workload]', 'a playbook for the group `nodes` (default: test/bench/workloads/node-prep.yml)')
  .addOption(new Option('--rows <names...>', 'what to measure, in this order').choices(ROW_NAMES).default(ROW_NAMES))
  .option('--repeats <count>', 'timed runs of what is quick', positive, 5)
  .option('--slow-repeats <count>', 'timed runs of the peers and of what else is slow', positive, 3)
  .option('--hosts <count>', 'lab hosts; `scale` takes 10 times as many and `fleet` 25 times', positive, 10)
  .option('--inventory-hosts <count>', 'hosts of the larger inventory', positive, 5000)
  .option('--file-mib <size>', 'size of the file to copy', positive, 1024)
  .option('--baseline <file>', 'dist/cli.js of another build, for the row `baseline`', (file) =>
    resolve(process.env.INIT_CWD ?? '', file),
  )
  .action(run);

await program.parseAsync().catch((error: Error) => program.error(error.message));
