import { posix } from 'node:path';
import type { Observer, PathFacts, PathState } from '../../host/contract.ts';
import { planAttributes } from '../../host/files/attributes.ts';
import type { FileChange } from '../../host/files/changes.ts';
import { makeDirectory } from '../../host/files/directory.ts';
import { planRemoval } from '../../host/files/remove.ts';
import { planTimes } from '../../host/files/times.ts';
import { planWrite } from '../../host/files/write.ts';
import { listTree, requireWhole, statesOf } from '../../host/tree.ts';
import {
  type Arguments,
  defineModule,
  type ModuleContext,
  ModuleFailure,
  type Outcomes,
  type Parameters,
  type Plan,
} from '../contract.ts';
import { fileDiff, removalDiff } from './file-diff.ts';
import { planHardLink, planSymbolicLink } from './file-links.ts';
import { attributesOf, describePath, fileParameters, pathReturns, stateOf } from './file-parameters.ts';
import { timeParameters, wantedTimes } from './file-times.ts';
import { warnOfUnknownOwners } from './unknown-owners.ts';

const parameters = {
  path: { type: 'path', required: true, aliases: ['dest', 'name'], description: 'The path to manage.' },
  state: {
    type: 'str',
    choices: ['absent', 'directory', 'file', 'hard', 'link', 'touch'],
    description: 'What must be there; by default, what is there now. `file` never creates one, `touch` does.',
  },
  src: { type: 'path', description: 'What a link leads to.' },
  force: { type: 'bool', default: false, description: 'Link to what does not exist, or in place of a file.' },
  follow: { type: 'bool', default: true, description: 'Give the attributes to what a link leads to.' },
  recurse: { type: 'bool', default: false, description: 'Give the attributes to all that a directory holds.' },
  ...timeParameters,
  ...fileParameters,
} as const satisfies Parameters;

type FileArgs = Arguments<typeof parameters>;

const NEEDLESS_SRC = "src option requires state to be 'link' or 'hard'";

function present(changes: readonly (FileChange | undefined)[]): FileChange[] {
  return changes.filter((change) => change !== undefined);
}

async function planAbsence(context: ModuleContext, path: string): Promise<Plan> {
  const { host, diffMode } = context;
  const [state, followed, tree] = await Promise.all([
    host.observe(path),
    context.checkMode ? host.observe(path, { follow: true }).catch(() => undefined) : undefined,
    diffMode ? listTree(host, path, { links: true }) : undefined,
  ]);
  return {
    changes: present([planRemoval(state)]),
    registeredDiff: () => removalDiff(context, state, tree),
    result: () => ({
      path: state.path,
      state: 'absent',
      ...describePath(followed?.facts && state.facts),
    }),
  };
}

async function planLink(context: ModuleContext, args: FileArgs, hard: boolean): Promise<Plan> {
  const { host } = context;
  const request = { ...args, attributes: attributesOf(args), times: wantedTimes(host, args, 'preserve') };
  const [{ link, src, changes, broken, warning }, followed] = await Promise.all([
    (hard ? planHardLink : planSymbolicLink)(host, request),
    context.checkMode ? host.observe(args.path, { follow: true }).catch(() => undefined) : undefined,
  ]);
  if (warning) context.warn(warning);
  // As in Ansible, a link that leads nowhere is not described.
  const isBroken = context.checkMode ? !followed?.facts : broken;
  const latest = hard ? present(changes).at(-1) : changes[0];
  return {
    changes: present(changes),
    registeredDiff: () => fileDiff(context, link.path, present(changes)),
    result: (outcomes) => ({
      dest: link.path,
      src,
      ...describePath(isBroken ? undefined : (outcomes.of(latest) ?? link.facts)),
    }),
  };
}

/** All that `recurse` reaches. */
async function contentsOf(host: Observer, args: FileArgs, flags: boolean): Promise<PathState[]> {
  if (!args.recurse) return [];
  const [root, tree] = await Promise.all([
    host.observe(args.path, { follow: true }),
    listTree(host, args.path, { follow: args.follow, links: args.follow }),
  ]);
  const states = statesOf(root, requireWhole(tree, root.path));
  return flags ? Promise.all(states.map((each) => host.observe(each.absolutePath, { literal: true, flags }))) : states;
}

async function warnOfTimes(
  { host, warn }: ModuleContext,
  folder: PathState,
  contents: readonly PathState[],
): Promise<void> {
  if (contents.some(({ facts }) => facts?.kind === 'link'))
    warn(`The links in ${folder.path} get no times. Ansible gives them to what a link leads to, or fails.`);
  if (!folder.facts && !(await host.observe(posix.dirname(folder.absolutePath), { literal: true })).facts)
    warn(`Ansible would fail to set the times of ${folder.path}, whose parent is missing.`);
}

async function planEntry(context: ModuleContext, args: FileArgs): Promise<Plan> {
  const { host } = context;
  const attributes = attributesOf(args);
  const flags = attributes.flags !== undefined;
  const [named, state, touched, contents, times] = await Promise.all([
    host.observe(args.path, { flags }),
    host.observe(args.path, { follow: args.follow, flags }),
    args.state === 'touch' && !args.follow ? host.observe(args.path, { follow: true }) : undefined,
    contentsOf(host, args, flags),
    wantedTimes(host, args, args.state === 'touch' ? 'now' : 'preserve'),
  ]);
  const wanted = args.state ?? (named.facts ? stateOf(named.facts) : args.recurse ? 'directory' : 'file');
  const current = stateOf(state.facts);
  const refuse = (message: string): never => {
    throw new ModuleFailure(message, { path: state.path, ...describePath(state.facts) });
  };
  if (args.recurse && wanted !== 'directory') refuse("recurse option requires state to be 'directory'");
  if (wanted === 'link' || wanted === 'hard') return planLink(context, args, wanted === 'hard');
  if (args.src) refuse(NEEDLESS_SRC);
  if (wanted === 'file' && current !== 'file' && current !== 'hard') {
    throw new ModuleFailure(`file (${state.path}) is ${current}, cannot continue`, {
      path: state.path,
      state: current,
    });
  }
  if (wanted === 'directory' && current !== 'directory' && current !== 'absent') {
    refuse(`${state.path} already exists as a ${current}`);
  }

  const touchesLink = wanted === 'touch' && named.facts?.kind === 'link';
  const leadsNowhere = touchesLink && !(touched ?? state).facts;
  const setsAttributes = Object.values(attributes).some((value) => value !== undefined);
  if (leadsNowhere && (times.length > 0 || (args.follow && setsAttributes)))
    refuse(`${named.path} is a link that leads nowhere, and cannot be touched.`);

  if (wanted === 'directory' && times.length > 0) await warnOfTimes(context, state, contents);

  const create = (): FileChange | Promise<FileChange | undefined> =>
    wanted === 'touch'
      ? planWrite(host, state, Buffer.alloc(0), { attributes, asCreated: true })
      : makeDirectory(state, attributes, { onlyIfAbsent: !named.facts });
  const changes = present([
    await (state.facts ? planAttributes(host, state, attributes, contents) : leadsNowhere ? undefined : create()),
    planTimes(
      state,
      times,
      contents.filter(({ facts }) => facts?.kind !== 'link'),
    ),
  ]);
  const name = wanted === 'touch' ? { dest: named.path } : { path: state.path };
  const described = (outcomes: Outcomes): PathFacts | undefined =>
    touchesLink && args.follow ? named.facts : (outcomes.of(changes.at(-1)) ?? state.facts);
  return {
    changes,
    registeredDiff: () => fileDiff(context, wanted === 'touch' ? named.path : state.path, changes, wanted, named.facts),
    result: (outcomes) => ({
      ...name,
      ...describePath(leadsNowhere ? undefined : described(outcomes)),
    }),
  };
}

async function planState(context: ModuleContext, args: FileArgs): Promise<Plan> {
  const { state } = args;
  if (state !== 'absent' && state !== 'link' && state !== 'hard') return planEntry(context, args);
  if (args.recurse) throw new ModuleFailure("recurse option requires state to be 'directory'", { path: args.path });
  if (state !== 'absent') return planLink(context, args, state === 'hard');
  if (args.src) throw new ModuleFailure(NEEDLESS_SRC, { path: args.path });
  return planAbsence(context, args.path);
}

export default defineModule({
  name: 'ansible.builtin.file',
  summary: 'Makes or removes directories, links and empty files, and sets modes, owners and times.',
  parameters,
  returns: { path: 'The path; `dest` for links and `touch`.', ...pathReturns },
  plansTogether: true,
  async plan(args, context) {
    const [plan] = await Promise.all([planState(context, args), warnOfUnknownOwners(args, context)]);
    return plan;
  },
});
