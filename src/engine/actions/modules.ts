import { posix } from 'node:path';
import { UserError } from '../../errors.ts';
import { parameterNames } from '../../modules/arguments.ts';
import type { Module } from '../../modules/contract.ts';
import { loadNative, shortName } from '../../modules/registry.ts';
import { asDict } from '../../values/callable.ts';
import type { DataMap } from '../../values/data.ts';
import { untraced } from '../../values/origin.ts';
import { str, truthy } from '../../values/python.ts';
import type { Dict, Value } from '../../values/value.ts';
import type { ActionHost } from './host.ts';
import type { ActionSteps } from './steps.ts';
import type { ActionVariables } from './variables.ts';

/** In Ansible, their actions send `src` and the modules find it on the host. A native module does both. */
const SENT_SOURCES = new Set(['copy', 'unarchive', 'assemble', 'uri'].map((name) => `ansible.builtin.${name}`));
/** A host must not be able to change the inventory through a plugin that hands its result on. */
const CONTROLLER_KEYS = ['add_host', 'add_group'];

/** The modules that an action plugin calls, by themselves or through Ansible's own actions. */
export class ActionModules {
  constructor(
    private readonly steps: ActionSteps,
    private readonly host: ActionHost,
    private readonly variables: ActionVariables,
  ) {}

  async call(question: Dict): Promise<Dict> {
    const { steps, variables } = this;
    if ((question.get('delegate') ?? null) !== (steps.on.delegate?.name ?? null))
      throw new UserError("The plugin changes its task's delegate_to, which is not supported.");
    const wire = question.get('arguments') ?? null;
    const args = variables.argumentsOf(wire);
    const module = await this.find(question, args);
    if (!module.program) await this.adapt(module, args, question);
    await this.host.deliverFor(str(args));
    const timing = question.get('background');
    const outcome = await steps.take(
      { module, args, written: this.unrenderedOf(module, wire) },
      {
        ...steps.placeOf(question),
        variables: variables.forModule(asDict(question.get('variables') ?? null)),
        async:
          timing instanceof Map ? { limit: Number(timing.get('limit')), poll: Number(timing.get('poll')) } : undefined,
      },
    );
    const { result } = outcome;
    if (!module.controllerOnly) for (const key of CONTROLLER_KEYS) result.delete(key);
    // As in Ansible, only a failure says so, and plugins test for the key.
    if (result.get('failed') === false) result.delete('failed');
    return outcome.shown ? result.set('_ansible_verbose_always', true) : result;
  }

  /** Nothing else counts as written, or a module would render keys that may have come from a host. */
  private unrenderedOf({ unrendered }: Module, wire: Value): DataMap {
    if (!unrendered) return new Map();
    return untraced(this.variables.trust.toData(wire)) as DataMap;
  }

  private async find(question: Dict, args: Dict): Promise<Module> {
    const { services, task } = this.steps.on;
    const name = str(question.get('name') ?? '');
    const module = question.get('asAction')
      ? await loadNative(name)
      : await services.plugins.modules.resolveBehindAction(name, task.inherited.collections);
    if (!module) {
      const hint = await services.plugins.modules.installationHint(name);
      throw new UserError(`The module '${name}', which the action plugin calls, was not found.`, { hint });
    }
    if (module.name !== 'ansible.builtin.command') return module;
    const usesShell = truthy(args.get('_uses_shell') ?? false);
    args.delete('_uses_shell');
    return usesShell ? ((await loadNative('shell')) as Module) : module;
  }

  /** From what passes between Ansible's actions and modules to what a task would say. */
  private async adapt(module: Module, args: Dict, question: Dict): Promise<void> {
    const take = (name: string): string | undefined => {
      const value = args.get(name) ?? null;
      args.delete(name);
      return value === null ? undefined : str(value);
    };
    const [text, sourceName] = [module.freeForm && take('_raw_params'), take('_original_basename')];
    if (module.freeForm && text) args.set(module.freeForm, text);
    if (question.get('ignoresUnknown') && !module.openParameters)
      for (const name of args.keys()) if (!parameterNames(module).has(String(name))) args.delete(name);
    if (question.get('asAction')) return;
    if (SENT_SOURCES.has(module.name) && args.get('src')) args.set('remote_src', true);
    const isCopy = module.name === 'ansible.builtin.copy';
    if (isCopy && args.get('src')) {
      args.delete('content');
      const local = await this.host.staging.localCopy(str(args.get('src') ?? ''), sourceName);
      if (local) return void args.set('src', local).set('decrypt', false).delete('remote_src');
    }
    if (!sourceName || !['copy', 'file'].includes(shortName(module.name))) return;
    const key = args.has('dest') ? 'dest' : 'path';
    const path = str(args.get(key) ?? '');
    const inside = new Map(question).set('path', `${path}/.`);
    const isFolder = path.endsWith('/') || (await this.host.observe(inside)).get('exists');
    const namesFolder = ['directory', 'absent', 'link'].includes(str(args.get('state') ?? ''));
    if (isFolder && !namesFolder) args.set(key, posix.join(path, sourceName));
  }
}
