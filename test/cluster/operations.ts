// What the tests of the playbooks for a running cluster share.
import { stringify } from 'yaml';
import type { Cluster } from '../lab/cluster.ts';

/** Without questions, and with a shorter watch over each node than an operator gets. */
export const UNATTENDED: string[] = ['-e', 'cluster_confirm=true', '-e', 'cluster_rollout_settle=2'];
export const BUSYBOX = 'localhost/lab/busybox:1';

/** As if these settings had been added to the inventory, whose mappings they extend. */
export function settingsFlags(cluster: Cluster, settings: Record<string, unknown>): string[] {
  const inventory = cluster.settings;
  const merged = Object.entries(settings).map(([name, value]) => [
    name,
    typeof inventory[name] === 'object' ? { ...inventory[name], ...(value as object) } : value,
  ]);
  return [...UNATTENDED, '-e', JSON.stringify(Object.fromEntries(merged))];
}

export function apply(cluster: Cluster, ...items: object[]): Promise<string> {
  return cluster.kubectlEventually(['apply', '-f', '-'], stringify({ apiVersion: 'v1', kind: 'List', items }));
}

/** One field of every Node, by the Node's name. */
export async function ofNodes(cluster: Cluster, field: string): Promise<Record<string, string>> {
  const format = `--output=jsonpath={range .items[*]}{.metadata.name}={${field}}{"\\n"}{end}`;
  const lines = (await cluster.kubectlEventually(['get', 'nodes', format])).trim().split('\n');
  return Object.fromEntries(lines.map((line) => line.split('=')));
}

export function onAll(value: string): Record<string, string> {
  return { h1: value, h2: value, h3: value, h4: value };
}
