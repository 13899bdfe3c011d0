import pLimit from 'p-limit';
import { runProgram } from '../controller/program.ts';
import type { GraphOptions, HostGraph } from './graph.ts';
import { Listing } from './listing.ts';

const PARALLEL_HOST_QUERIES = 8;

/** Runs an inventory script with `--list`, and with `--host` for each host unless it gave `_meta.hostvars`. */
export async function readScript(path: string, graph: HostGraph, warn: GraphOptions['warn']): Promise<void> {
  const ask = async (...args: string[]) => {
    const { stdout, stderr } = await runProgram([path, ...args], { role: 'The inventory script' });
    if (stderr.trim()) warn(`The inventory script ${path} says: ${stderr.trim()}`);
    return stdout.toString();
  };
  const listing = new Listing(await ask('--list'), path);
  const known = listing.hostVariables;
  await pLimit(PARALLEL_HOST_QUERIES).map([...listing.addTo(graph)], async (host) => {
    const values = known ? known.get(host.name) : listing.parse((await ask('--host', host.name)).trim() || '{}');
    graph.setHostVariables(host, listing.mapping(values ?? null, `the variables of ${host.name}`));
  });
}

/** Adds what `ansible-inventory --list --export` printed. */
export function readExport(output: string, source: string, graph: HostGraph): void {
  const listing = new Listing(output, source);
  const known = listing.hostVariables;
  for (const host of listing.addTo(graph)) {
    graph.setHostVariables(host, listing.mapping(known?.get(host.name) ?? null, `the variables of ${host.name}`));
  }
}
