import type { Command } from 'commander';
import { addOutputOptions } from '../output-options.ts';
import { perform } from '../perform.ts';
import type { ReportFlags } from '../report.ts';
import { addHostOptions } from '../run-options.ts';

const EXAMPLES = `
Examples:
  deployctl report
  deployctl report 20260301-0412 -o night.html
  deployctl report -i inventories/production --json`;

export function registerReport(program: Command): void {
  const command = program
    .command('report')
    .summary('write a run as an HTML page')
    .description(
      'Write one page with the timeline, the failures, the slowest tasks and the diffs of a run and the runs it resumed.',
    )
    .argument('[run]', 'the start of its id (default: the latest; with -i of that inventory, with -l on those hosts)')
    .option('-o, --out-file <file>', 'where to write the page (default: deployctl-RUN.html)');
  addOutputOptions(addHostOptions(command))
    .addHelpText('after', EXAMPLES)
    .action((id: string | undefined, flags: ReportFlags) =>
      perform(async (secrets) => (await import('../report.ts')).reportCommand(id, flags, secrets), flags),
    );
}
