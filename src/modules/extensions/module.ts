import type * as Api from '../../api.d.ts';
import { messageOf, ParseError, UserError } from '../../errors.ts';
import { planRemoval } from '../../host/files/remove.ts';
import { planWrite } from '../../host/files/write.ts';
import { parseMode } from '../../host/mode.ts';
import { decodeText, encodeText } from '../../values/bytes.ts';
import { toPlain } from '../../values/plain.ts';
import type { Value } from '../../values/value.ts';
import { runCommand } from '../changes/command.ts';
import type { Change } from '../changes/executors.ts';
import type { Module, ModuleContext, Plan } from '../contract.ts';
import { isParameterType } from '../convert.ts';
import { loadExtension } from './script.ts';

/** Variables whose values need a slow lookup: those that a plan has asked for, and those that have been waited for. */
interface SlowVariables {
  readonly pending: Set<string>;
  readonly known: Map<string, { readonly value: Value | undefined }>;
}

function hostFor(context: ModuleContext, { pending, known }: SlowVariables): Api.Host {
  return {
    name: context.hostName,
    variable(name) {
      const ready = known.get(name) ?? context.templar.variableIfReady(name);
      if (ready) return ready.value === undefined ? undefined : toPlain(ready.value);
      pending.add(name);
      throw new Error(`The variable ${name} is not ready.`);
    },
    async readFile(path) {
      const { facts } = await context.host.observe(path, { follow: true, content: true });
      if (facts && !facts.content) throw new UserError(`${path} is not a regular file.`);
      return facts?.content && decodeText(facts.content);
    },
    query: (argv) => context.host.probe(argv),
    async planFile(path, content, { mode, owner, group } = {}) {
      const state = await context.host.observe(path, { follow: true, sha1: true });
      const attributes = { owner, group, mode: mode === undefined ? undefined : parseMode(mode) };
      return planWrite(context.host, state, encodeText(content), { attributes });
    },
    planRemoval: async (path) => planRemoval(await context.host.observe(path)),
    planCommand: (argv, { stdin } = {}) =>
      runCommand(`run ${argv[0]}`, argv, { stdin: stdin === undefined ? undefined : encodeText(stdin) }),
  };
}

/** The API reads variables without waiting. A plan changes nothing, so one that came too early is simply made again. */
async function planUntilReady(
  plan: (host: Api.Host) => Api.Plan | Promise<Api.Plan>,
  context: ModuleContext,
): Promise<Plan> {
  const slow: SlowVariables = { pending: new Set(), known: new Map() };
  for (const { pending, known } = slow; ; pending.clear()) {
    try {
      const { changes = [], result } = await plan(hostFor(context, slow));
      // A change that was not awaited is still a promise.
      const given = (await Promise.all(changes)).filter((change) => change !== undefined);
      if (pending.size === 0) return { changes: given as Change[], result };
    } catch (error) {
      if (pending.size === 0) throw error;
    }
    for (const name of pending) known.set(name, { value: await context.templar.variable(name) });
  }
}

function checked(exported: unknown, path: string): Api.Module {
  const { plan, parameters } = (exported ?? {}) as Partial<Api.Module>;
  const position = { file: path, line: 1, column: 1 };
  if (typeof plan !== 'function' || typeof parameters !== 'object') {
    throw new ParseError(`${path} exports no module.`, {
      position,
      hint: 'Write: export default defineModule({ parameters, plan }).',
    });
  }
  const untyped = Object.keys(parameters).find((name) => !isParameterType(String(parameters[name]?.type)));
  if (untyped) throw new ParseError(`The parameter '${untyped}' needs a type, such as 'str'.`, { position });
  return exported as Api.Module;
}

/** A user's own module, written against the package's API. */
export async function extensionModule(name: string, path: string): Promise<Module> {
  const module = checked(await loadExtension(path), path);
  const parameters = Object.entries(module.parameters).map(([key, declared]) => [
    key,
    { description: '', ...declared },
  ]);
  return {
    name,
    summary: path,
    parameters: Object.fromEntries(parameters),
    async plan(args, context) {
      const plain = Object.fromEntries(Object.entries(args).map(([key, value]) => [key, toPlain(value as Value)]));
      try {
        return await planUntilReady((host) => module.plan(plain, host), context);
      } catch (error) {
        throw error instanceof UserError
          ? error
          : new UserError(messageOf(error), { hint: `This comes from ${path}.` });
      }
    },
  };
}
