// Warns of variables that someone meant for the bundled playbooks, which do not read them.
import { join, resolve } from 'node:path';
import { statPathSync, visibleEntriesSync } from '../controller/blocking.ts';
import type { Run } from '../engine/run.ts';
import { templatesIn } from '../engine/template-mentions.ts';
import type { Position } from '../errors.ts';
import { packageRoot } from '../package-root.ts';
import type { Play, Playbook } from '../playbook/model.ts';
import { distance } from '../suggest.ts';
import { parseBoolean } from '../values/boolean.ts';
import { type Data, type DataMap, dig, positionOf, writtenText } from '../values/data.ts';
import { type KubespraySettings, NOT_READ, NOT_READ_BY_BOOTSTRAP } from './kubespray-settings.ts';

/** Names of the user's own, in which `*` stands for any text. */
const IGNORE_LIST = 'cluster_ignore_variables';
/** Every name that starts so is meant for us. `cluster_` and `kube_` alone are too common for that. */
const OWN_PREFIX = /^(kube_?vip|keepalived|local_?volumes?|etcd_?anchor|cluster_check|doctor)_/i;
const SHARED_PREFIXES = ['cluster', 'kube'];
const LONG_WORD = 8;
const FEW_EDITS = 3;

function wordsOf(name: string): string[] {
  return name.toLowerCase().split(/[_-]+/);
}

/** Judges only the words that differ, so that a long common start does not make `cluster_id` a slip for `cluster_vip`. */
function isSlipFor(typed: string, known: string): boolean {
  const [typedWords, knownWords] = [wordsOf(typed), wordsOf(known)];
  if (knownWords.length === 1) return false;
  const meant = knownWords.filter((word) => !typedWords.includes(word)).join('');
  const allowed = meant.length >= LONG_WORD ? 2 : 1;
  const [a, b] = [typedWords.join(''), knownWords.join('')];
  return Math.abs(a.length - b.length) <= allowed && distance(a, b) <= allowed;
}

/** As `cluster_offline_dir` is to `cluster_offline_folder`, `cluster_network` to `cluster_pod_network`. */
function isRewordingOf(typed: string, known: string): boolean {
  const [prefix = '', ...rest] = wordsOf(typed);
  const [knownPrefix = '', ...knownRest] = wordsOf(known);
  if (rest.length === 0 || ![prefix, knownPrefix].every((word) => SHARED_PREFIXES.includes(word))) return false;
  if (prefix !== knownPrefix) return rest.join() === knownRest.join();
  return rest[0] === knownRest[0] || rest.every((word) => knownRest.includes(word));
}

/** How many words only one of the names has. */
function wordsApart(a: string, b: string): number {
  const words = [a, b].flatMap((name) => [...new Set(wordsOf(name))]).filter((word) => !SHARED_PREFIXES.includes(word));
  return 2 * new Set(words).size - words.length;
}

/** A few edits decide. Beyond them, whole words do. */
function nearest(typed: string, candidates: readonly string[]): string | undefined {
  const scored = candidates.map((name) => {
    const edits = distance(typed.toLowerCase(), name.toLowerCase());
    return { name, edits, words: edits <= FEW_EDITS ? 0 : wordsApart(typed, name) };
  });
  return scored.sort((a, b) => a.words - b.words || a.edits - b.edits)[0]?.name;
}

/** Why a name has no effect: it is Kubespray's, or a mistake for the name that is returned. */
function faultOf(name: string, known: readonly string[], bootstraps: boolean): KubespraySettings | string | undefined {
  const among = (table: readonly KubespraySettings[]) => table.find(({ names }) => names.test(name));
  const notForBootstrap = among(NOT_READ_BY_BOOTSTRAP);
  if (notForBootstrap) return bootstraps ? notForBootstrap : undefined;
  if (known.includes(name) || /^(_|ansible_)/.test(name)) return undefined;
  const near = (isNear: typeof isSlipFor) =>
    nearest(
      name,
      known.filter((other) => isNear(name, other)),
    );
  return near(isSlipFor) ?? among(NOT_READ) ?? (OWN_PREFIX.test(name) ? nearest(name, known) : near(isRewordingOf));
}

/** The options of every entry point of every bundled role. */
async function describedNames(run: Run): Promise<string[]> {
  const roles = join(packageRoot, 'roles');
  const files = visibleEntriesSync(roles).map((role) => join(roles, role, 'meta/argument_specs.yml'));
  const specs = await Promise.all(files.filter(statPathSync).map((file) => run.setup.files.load(file)));
  const entries = (data: Data | undefined) => (data instanceof Map ? [...data] : []);
  const entryPoints = specs.flatMap((spec) => entries(dig(spec, 'argument_specs')));
  return [...new Set(entryPoints.flatMap(([, entry]) => entries(dig(entry, 'options')).map(([name]) => String(name))))];
}

/** What the user wrote for the cluster's hosts, weakest first. */
async function writtenVariables(run: Run, play: Play): Promise<DataMap[]> {
  const hosts = run.setup.limit.apply(run.inventory.matchQuietly(['kube_control_plane', 'kube_node']));
  const ofHosts = (await Promise.all(hosts.map((host) => run.inventory.loadLayers(host, [play.folder])))).flat();
  return [...new Set([...ofHosts, ...play.variables, ...run.setup.extraVariables].map(({ values }) => values))];
}

function ignoredPattern(written: readonly DataMap[]): RegExp {
  const entries = written.flatMap((values) => values.get(IGNORE_LIST) ?? []).map((entry) => writtenText(entry) ?? '');
  const patterns = entries.flatMap((entry) => entry.match(/[\w*]+/g) ?? []);
  return new RegExp(`^(${patterns.join('|').replaceAll('*', '.*')})$`);
}

function wordsInTemplates(written: readonly DataMap[]): Set<string> {
  return new Set(written.flatMap((values) => templatesIn(values)).flatMap(({ text }) => text.match(/\w+/g) ?? []));
}

function kubesprayWarning(names: readonly string[], fault: KubespraySettings): string {
  const reader = NOT_READ_BY_BOOTSTRAP.includes(fault) ? 'The bootstrap' : 'deployctl.cluster';
  const subject = `${reader} does not read Kubespray's ${names.map((name) => `'${name}'`).join(', ')}.`;
  return [subject, fault.note, fault.instead && `Use '${fault.instead}'.`].filter(Boolean).join(' ');
}

/** No value is rendered or shown: it may be a secret, or need a host. */
export async function warnOfUnreadVariables(run: Run, playbooks: readonly Playbook[]): Promise<void> {
  const play = playbooks.flatMap(({ plays }) => plays).find(({ folder }) => folder === resolve(packageRoot));
  if (!play) return;
  const written = await writtenVariables(run, play);
  const known = [...(await describedNames(run)), IGNORE_LIST];
  const bootstrap = written.findLast((values) => values.has('cluster_bootstrap'))?.get('cluster_bootstrap');
  const bootstraps = bootstrap !== undefined && parseBoolean(bootstrap) !== false;
  const [ignored, used] = [ignoredPattern(written), wordsInTemplates(written)];
  const sources = new Map(written.flatMap((values) => [...values.keys()].map((name) => [String(name), values])));

  // An inventory that was written for Kubespray has dozens, so those of one kind share a warning.
  const kinds = new Map<KubespraySettings, { names: string[]; position: Position | undefined }>();
  for (const [name, values] of sources) {
    const fault = ignored.test(name) ? undefined : faultOf(name, known, bootstraps);
    const position = positionOf(values, name);
    if (typeof fault === 'object') {
      const kind = kinds.get(fault) ?? { names: [], position };
      kinds.set(fault, { ...kind, names: [...kind.names, name] });
    } else if (fault && !used.has(name)) {
      run.events.warn(`deployctl.cluster does not read '${name}'. Did you mean '${fault}'?`, position);
    }
  }
  for (const [fault, { names, position }] of kinds) run.events.warn(kubesprayWarning(names, fault), position);
}
