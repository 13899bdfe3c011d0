import { basename } from 'node:path';
import { readControllerFile } from '../controller/files.ts';
import { UserError } from '../errors.ts';
import { splitWords } from '../formats/words.ts';
import type { CommandOutput, Observer } from '../host/contract.ts';
import { BUILTIN, splitQualified } from '../playbook/collections.ts';
import { dictFromPlain } from '../values/plain.ts';
import type { Dict } from '../values/value.ts';
import { type Bundle, bundleModule } from './bundle.ts';
import { type Execute, type FolderScript, HostFolder } from './host-folder.ts';
import { hostPackage } from './host-programs.ts';
import { type AnsibleInstallation, requireAnsible } from './installation.ts';
import { findInterpreter } from './interpreter.ts';
import { KeptPythons } from './kept-python.ts';
import {
  COMMON_CODE_MARK,
  fingerprint,
  type ModuleCall,
  type ModuleStyle,
  type PythonCall,
  programCall,
  pythonCall,
  styleOf,
  type Upload,
  withUpload,
} from './module-call.ts';
import type { ModuleSearch } from './module-search.ts';

/** A module's file, read. */
export interface ModuleCode {
  /** Fully qualified. */
  readonly name: string;
  /** Latin-1, one character for each byte. */
  readonly source: string;
  readonly style: ModuleStyle;
}

export interface ModuleRequest {
  readonly host: Observer;
  readonly execute: Execute;
  readonly arguments: Dict;
  readonly upload?: Upload;
  readonly checkMode: boolean;
  readonly diffMode: boolean;
  readonly noLog: boolean;
  readonly verbosity: number;
  /** The host's `ansible_<language>_interpreter`. */
  interpreterFor(language: string): Promise<string | undefined>;
  /** Turns the script that runs the module into one that starts it in the background. */
  readonly detach?: (work: FolderScript) => Promise<FolderScript>;
}

interface UserOnHost {
  readonly folder: HostFolder;
  readonly kept: KeptPythons;
  /** By the value of `ansible_python_interpreter`. */
  readonly pythons: Map<string, readonly string[]>;
}

/** Ansible's default: file systems whose files all have the SELinux context of their mount. */
const SELINUX_SPECIAL_FILE_SYSTEMS = ['fuse', 'nfs', 'vboxsf', 'ramfs', '9p', 'vfat'];

/** Reads a module, and refuses it if what it needs on the controller is missing. */
async function readModuleCode(
  name: string,
  path: string,
  ansible: AnsibleInstallation | undefined,
): Promise<ModuleCode> {
  const source = (await readControllerFile(path)).toString('latin1').replace(/^\xef\xbb\xbf/, '');
  const style = styleOf(source);
  if (style === 'python') requireAnsible(ansible, `The Python module ${name}`);
  else if (style !== 'binary' && !source.startsWith('#!')) {
    throw new UserError(`The module ${path} does not name its interpreter.`, {
      hint: "Start it with a line such as '#!/bin/sh' or '#!/usr/bin/python'.",
    });
  }
  return { name, source, style };
}

/** Runs modules that are not native. It knows which code each host already has. */
export class ModuleRunner {
  private readonly users = new Map<object, Map<string | undefined, UserOnHost>>();
  private readonly bundles = new Map<ModuleCode, Promise<Bundle>>();

  constructor(
    private readonly search: ModuleSearch,
    private readonly ansible: AnsibleInstallation | undefined,
    private readonly defaultPython: string,
  ) {}

  read(name: string, path: string): Promise<ModuleCode> {
    return readModuleCode(name, path, this.ansible);
  }

  async run(code: ModuleCode, request: ModuleRequest): Promise<CommandOutput> {
    const call = await this.callOf(code, request);
    const { folder, kept } = this.userOn(request.host);
    const send = (work: FolderScript) => folder.run(request.execute, call.delivery, work);
    if (request.detach) return send(await request.detach(call.work));
    const output = 'python' in call ? await kept.run(call, request.host.environment, send) : undefined;
    return output ?? send(call.work);
  }

  /** Removes the modules' code from every host. Where that fails, the host does it once the connection has ended. */
  async close(): Promise<void> {
    const users = [...this.users.values()].flatMap((byName) => [...byName.values()]);
    this.users.clear();
    await Promise.allSettled(users.map(({ folder }) => folder.remove()));
  }

  private async callOf(code: ModuleCode, request: ModuleRequest): Promise<ModuleCall | PythonCall> {
    const args = new Map([...request.arguments, ...internalArguments(code, request, this.ansible)]);
    if (code.style !== 'python')
      return programCall(await this.interpreterOf(code, request), code.style, code.source, args);
    const name = pythonName(code);
    const bundling = this.bundles.get(code) ?? this.bundle(code, name);
    this.bundles.set(code, bundling);
    const bundle = await bundling;
    const [files, allArgs] = request.upload ? withUpload(bundle, args, request.upload) : [bundle, args];
    return pythonCall(await this.pythonOn(code, request), name, files, allArgs);
  }

  private async bundle(code: ModuleCode, name: string): Promise<Bundle> {
    const source = code.source.replace(COMMON_CODE_MARK, 'from ansible.module_utils.basic import *');
    const bundle = await bundleModule(name, source, {
      ansible: requireAnsible(this.ansible, `The Python module ${code.name}`),
      collections: this.search.collections,
      moduleUtils: await this.search.moduleUtils(),
    });
    return new Map([...bundle, ...(await hostPackage())]);
  }

  private async interpreterOf(code: ModuleCode, request: ModuleRequest): Promise<readonly string[]> {
    if (code.style === 'binary') return [];
    const [program = '', ...options] = splitWords(/^#!(.*)/.exec(code.source)?.[1] ?? '');
    const language = basename(program);
    if (language === 'python') return [...(await this.pythonOn(code, request)), ...options];
    return [...splitWords((await request.interpreterFor(language)) ?? program), ...options];
  }

  private async pythonOn(code: ModuleCode, request: ModuleRequest): Promise<readonly string[]> {
    const setting = (await request.interpreterFor('python')) ?? this.defaultPython;
    const { pythons } = this.userOn(request.host);
    // A failed search is not remembered, since a later task may install Python.
    const python = pythons.get(setting) ?? (await findInterpreter(request.host, setting, code.name));
    pythons.set(setting, python);
    return python;
  }

  private userOn(host: Observer): UserOnHost {
    const { connectionKey, become } = host;
    const byName = this.users.get(connectionKey) ?? new Map<string | undefined, UserOnHost>();
    const user = byName.get(become?.user) ?? {
      folder: new HostFolder(host),
      kept: new KeptPythons(),
      pythons: new Map(),
    };
    this.users.set(connectionKey, byName.set(become?.user, user));
    return user;
  }
}

/** The dotted name that gives a module's relative imports their meaning. */
function pythonName({ name, source }: ModuleCode): string {
  const { collection, rest = name } = splitQualified(name) ?? {};
  if (collection === BUILTIN) return `ansible.modules.${rest}`;
  // Two roles may each have a module of the same name.
  if (collection === 'ansible.legacy') return `ansible.legacy.${rest.replace(/\W/g, '_')}_${fingerprint(source)}`;
  return `ansible_collections.${collection}.plugins.modules.${rest}`;
}

function internalArguments(
  { name, style }: ModuleCode,
  request: ModuleRequest,
  ansible: AnsibleInstallation | undefined,
): Dict {
  return dictFromPlain({
    _ansible_check_mode: request.checkMode,
    _ansible_diff: request.diffMode,
    // Without this, a Python module writes its arguments to the host's system log.
    _ansible_no_log: request.noLog || style === 'python',
    _ansible_debug: false,
    _ansible_verbosity: request.verbosity,
    _ansible_version: ansible?.version,
    _ansible_module_name: name.replace(/^ansible\.legacy\./, ''),
    _ansible_selinux_special_fs: SELINUX_SPECIAL_FILE_SYSTEMS,
    _ansible_shell_executable: '/bin/sh',
    _ansible_keep_remote_files: false,
  });
}
