import { basename } from 'node:path';
import { UserError } from '../errors.ts';
import type { Change, Host } from '../host/contract.ts';
import { actionOf, actionRefusal, type ThinAction } from '../python/action-plugins.ts';
import { diffsOf, readModuleResult } from '../python/module-result.ts';
import { type ModuleCode, type ModuleRequest, type ModuleRunner, readModuleCode } from '../python/module-runner.ts';
import type { FoundModule } from '../python/module-search.ts';
import { parseBoolean } from '../values/boolean.ts';
import { dictFromPlain } from '../values/plain.ts';
import { str } from '../values/python.ts';
import type { Dict } from '../values/value.ts';
import { runModuleAsJob } from './commands/jobs.ts';
import type { Module, ModuleContext, Plan } from './contract.ts';

/** How large a file of the controller may be that is given to a Python module as its `src`. */
const MAX_UPLOAD_BYTES = 64 << 20;

/** A module that is a program. It observes and acts in one step, so its plan is to run it. */
export function foreignModule(found: FoundModule, runner: ModuleRunner): Module {
  const { name, path = '', actionPlugin = name } = found;
  const action = actionOf(found);
  const code = readModuleCode(name, path);
  const checkUse = (given: Dict): void => {
    const use = action.needsPlugin?.(given);
    if (use) throw actionRefusal(name, actionPlugin, use);
  };
  return {
    name,
    summary: `The module in ${path}.`,
    program: { path, needsPython: code.style === 'python' || /^#!.*python/.test(code.source), checkUse },
    parameters: {},
    openParameters: true,
    supportsAsync: true,
    plan(_args, context) {
      checkUse(context.givenArguments);
      const run = async (host: Host) => runModule(code, await requestOf(host, action, context), runner, context);
      return context.checkMode ? forecast(code, () => run(context.host)) : planRun(name, run);
    },
  };
}

function planRun(name: string, run: (host: Host) => Promise<Dict>): Plan {
  let result: Dict = new Map();
  const change: Change = {
    kind: 'command',
    summary: `run the module ${name}`,
    async apply(host) {
      result = await run(host);
    },
  };
  return { changes: [change], result: () => result, reportedDiffs: () => diffsOf(result, name) };
}

/** A Python module skips itself if it has no check mode. Another program is trusted only if it reads the flag. */
async function forecast({ name, style, source }: ModuleCode, run: () => Promise<Dict>): Promise<Plan> {
  if (style !== 'python' && !source.includes('_ansible_check_mode')) {
    return { result: { skipped: true, msg: `remote module (${name}) does not support check mode` } };
  }
  const result = await run();
  const change: Change = { kind: 'system', summary: `run the module ${name}`, apply: async () => void (await run()) };
  return { changes: result.get('changed') ? [change] : [], result, reportedDiffs: () => diffsOf(result, name) };
}

async function runModule(
  code: ModuleCode,
  request: ModuleRequest,
  runner: ModuleRunner,
  context: ModuleContext,
): Promise<Dict> {
  const result =
    context.async && !context.checkMode
      ? dictFromPlain(
          await runModuleAsJob((detach) => runner.run(code, { ...request, detach }), context.async, context),
        )
      : readModuleResult(await runner.run(code, request));
  for (const notice of [result.get('warnings') ?? []].flat()) context.warn(str(notice));
  return result;
}

async function requestOf(host: Host, { uploads }: ThinAction, context: ModuleContext): Promise<ModuleRequest> {
  const { givenArguments, checkMode, diffMode, noLog, verbosity } = context;
  const interpreterFor = async (language: string) => {
    const value = (await context.reachedVariable(`ansible_${language}_interpreter`)) ?? null;
    return value === null ? undefined : str(value);
  };
  const request = { host, arguments: givenArguments, checkMode, diffMode, noLog, verbosity, interpreterFor };
  const source = uploads && !parseBoolean(givenArguments.get('remote_src')) && givenArguments.get(uploads);
  if (!uploads || !source) return request;
  const path = await context.templar.requireFile('files', str(source));
  const content = await context.templates.readFile(path);
  if (content.length > MAX_UPLOAD_BYTES) {
    throw new UserError(`${path} is larger than the ${MAX_UPLOAD_BYTES} bytes that a Python module can be sent.`, {
      hint: 'Copy it to the host first, and set remote_src.',
    });
  }
  return { ...request, upload: { parameter: uploads, name: basename(path), content } };
}
