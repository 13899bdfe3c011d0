import type * as Api from '../../api.d.ts';
import { messageOf, ParseError, UserError } from '../../errors.ts';
import { runCommand } from '../../host/changes/command.ts';
import { planRemoval } from '../../host/changes/remove.ts';
import { planWrite } from '../../host/changes/write.ts';
import type { Change } from '../../host/contract.ts';
import { parseMode } from '../../host/mode.ts';
import { decodeText, encodeText } from '../../values/bytes.ts';
import { toPlain } from '../../values/plain.ts';
import type { Value } from '../../values/value.ts';
import type { Module, ModuleContext } from '../contract.ts';
import { isParameterType } from '../convert.ts';
import { loadExtension } from './script.ts';

function hostFor(context: ModuleContext): Api.Host {
  return {
    name: context.hostName,
    variable(name) {
      const value = context.templar.view().get(name);
      return value === undefined ? undefined : toPlain(value);
    },
    async readFile(path) {
      const { facts } = await context.host.observe(path, { follow: true, content: true });
      if (facts && !facts.content) throw new UserError(`${path} is not a regular file.`);
      return facts?.content && decodeText(facts.content);
    },
    query: (argv) => context.host.run(argv),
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
export function extensionModule(name: string, path: string): Module {
  const module = checked(loadExtension(path), path);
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
        const { changes = [], result } = await module.plan(plain, hostFor(context));
        // A change that was not awaited is still a promise.
        return { changes: (await Promise.all(changes)).filter((change) => change !== undefined) as Change[], result };
      } catch (error) {
        throw error instanceof UserError
          ? error
          : new UserError(messageOf(error), { hint: `This comes from ${path}.` });
      }
    },
  };
}
