import { basename, dirname, resolve } from 'node:path';
import { pathExists } from '../controller/files.ts';
import { ParseError, type Position, UserError } from '../errors.ts';
import { type DataMap, positionOf, subset } from '../values/data.ts';
import { str } from '../values/python.ts';
import type { UserFiles } from '../vars/files.ts';
import type { VariableLayer } from '../vars/layer.ts';
import { playValidation } from './argument-specs.ts';
import { BUNDLED, type Collections } from './collections.ts';
import { inherit, NOTHING_INHERITED, type RenderEarly, variablesAt } from './inheritance.ts';
import { checkKeywords, listOf, mappingOf, PLAY_KEYWORDS, PLAYBOOK_IMPORT_KEYWORDS, writtenAt } from './keywords.ts';
import type { Contributions, Inherited, Play, Playbook, PlayHeader, RoleUse, Step, Task } from './model.ts';
import type { Settings } from './settings.ts';
import { collecting, enterFile, TaskLoader } from './task-loader.ts';
import { implicitTask, withoutBuiltinPrefix } from './task-parser.ts';

export interface PlaybookLoading {
  readonly files: UserFiles;
  readonly settings: Pick<Settings, 'rolesPath' | 'privateRoleVars' | 'byName'>;
  readonly collections: Collections;
  /** Renders with the variables that are known before any host is. */
  renderer(play: PlayHeader, publicRoles: readonly RoleUse[]): RenderEarly;
  warn(message: string, position?: Position): void;
}

/** What the imports that led to a playbook file pass on to its plays. */
interface Importer {
  readonly inherited: Inherited;
  readonly variables: readonly VariableLayer[];
}

export function taskLoaderFor(
  loading: PlaybookLoading,
  play: PlayHeader,
  contributions: Contributions,
  findings: UserError[],
): TaskLoader {
  const { files, settings, collections, warn } = loading;
  return new TaskLoader({
    files,
    search: { playbookFolder: play.folder, rolesPath: settings.rolesPath, collections },
    render: loading.renderer(play, contributions.publicRoles),
    privateRoleVariables:
      settings.byName('DEFAULT_PRIVATE_ROLE_VARS')?.origin === 'default' ? undefined : settings.privateRoleVars,
    contributions,
    findings,
    warn,
  });
}

async function gatherFactsTask(play: PlayHeader, render: RenderEarly): Promise<Task> {
  const options = ['gather_subset', 'gather_timeout', 'fact_path'].filter((name) => writtenAt(play.written, name));
  const task = {
    name: 'Gathering Facts',
    'ansible.builtin.gather_facts': new Map(options.map((name) => [name, play.written.get(name) ?? null])),
    tags: play.inherited.tags.length > 0 ? [] : ['always'],
    run_once: false,
  };
  return implicitTask(task, positionOf(play.written), play.inherited, render);
}

class PlaybookLoader {
  constructor(
    private readonly loading: PlaybookLoading,
    private readonly findings: UserError[],
  ) {}

  async file(name: string, folder: string, importer: Importer): Promise<Play[]> {
    const local = resolve(folder, name);
    const isLocal = await pathExists(local);
    const path = isLocal ? local : await this.loading.collections.findPlaybook(name);
    if (!path) {
      const bundled = `${BUNDLED}.${basename(name).replace(/\.ya?ml$/, '')}`;
      const offer = (await this.loading.collections.findPlaybook(bundled))
        ? ` The bundled playbook is named ${bundled}.`
        : '';
      throw new UserError(`The playbook ${name} could not be found.`, { hint: `Looked for ${local}.${offer}` });
    }
    if (importer.inherited.files.includes(path)) throw new ParseError(`${path} imports itself.`);
    const home = isLocal ? this.loading.collections.collectionOf(path) : name.split('.', 2).join('.');
    const collections = home ? [home] : importer.inherited.collections;
    // The user's roles below a bundled playbook keep their own, whatever the bundled roles are named.
    const defaultCollection = home && home !== BUNDLED ? home : importer.inherited.defaultCollection;
    const inside = {
      ...importer,
      inherited: { ...enterFile(importer.inherited, path), collections, defaultCollection },
    };
    const position = { file: path, line: 1, column: 1 };
    const entries = listOf({ data: await this.loading.files.load(path), position }, 'A playbook');
    if (entries.length === 0) throw new ParseError('A playbook needs at least one play.', { position });
    return collecting(this.findings, entries, (entry) => this.entry(mappingOf(entry, 'A play'), dirname(path), inside));
  }

  async entry(written: DataMap, folder: string, importer: Importer): Promise<Play[]> {
    const importKey = [...written.keys()].map(String).find((key) => withoutBuiltinPrefix(key) === 'import_playbook');
    const own = { label: importKey ? 'import_playbook vars' : 'play vars', values: variablesAt(written) };
    const bare = { written, folder, variables: [own, ...importer.variables], inherited: importer.inherited };
    const render = this.loading.renderer(bare, []);
    if (importKey === undefined)
      return [await this.play({ ...bare, inherited: await inherit(bare.inherited, written, render) })];
    checkKeywords(written, new Set([...PLAYBOOK_IMPORT_KEYWORDS, importKey]), 'import_playbook');
    // Ansible passes on these keywords of an import and no others.
    const passed: DataMap = subset(written, (key) => key === 'when' || key === 'tags');
    for (const key of written.keys()) {
      if (passed.has(key) || [importKey, 'name', 'vars'].includes(String(key))) continue;
      this.loading.warn(`'${key}' on import_playbook reaches no play, as in Ansible.`, positionOf(written, key));
    }
    const name = str(await render(written.get(importKey) ?? '', bare.inherited)).trim();
    return this.file(name, folder, {
      inherited: await inherit(bare.inherited, passed, render),
      variables: bare.variables,
    });
  }

  private async play(start: PlayHeader): Promise<Play> {
    const { written } = start;
    checkKeywords(written, PLAY_KEYWORDS, 'a play', "A task belongs under a play's 'tasks'.");
    if (!writtenAt(written, 'hosts'))
      throw new ParseError("A play needs 'hosts'.", { hint: "Add 'hosts: all' or a pattern." });
    const user = writtenAt(written, 'user');
    if (user && written.has('remote_user'))
      throw new ParseError("A play cannot have both 'user' and 'remote_user'.", {
        position: user.position,
        hint: "Remove 'user'.",
      });
    const keywords = user ? new Map([['remote_user', user], ...start.inherited.keywords]) : start.inherited.keywords;
    const header = { ...start, inherited: { ...start.inherited, keywords } };
    const contributions: Contributions = { handlers: [], roles: [], publicRoles: [] };
    const loader = taskLoaderFor(this.loading, header, contributions, this.findings);
    const section = (name: string): Promise<Step[]> =>
      loader.steps(writtenAt(written, name), header.inherited, `'${name}'`);
    const entries = listOf(writtenAt(written, 'roles'), "'roles'");
    const roles = await loader.playRoles(entries, writtenAt(written, 'handlers'), header.inherited);
    const opening = [...(await playValidation(header, loader.files, loader.render)), ...(await section('pre_tasks'))];
    // Ansible reads `post_tasks` first, which gives the order of the handlers and variables of imported roles.
    const closing = await section('post_tasks');
    const sections = [opening, [...roles, ...(await section('tasks'))], closing];
    const gatherFacts = await gatherFactsTask(header, loader.render);
    return { ...header, ...contributions, gatherFacts, sections };
  }
}

/** A play that stands in no file. `folder` is its `playbook_dir`. */
export async function loadPlay(
  written: DataMap,
  folder: string,
  loading: PlaybookLoading,
  findings: UserError[],
): Promise<Play[]> {
  return new PlaybookLoader(loading, findings).entry(written, folder, { inherited: NOTHING_INHERITED, variables: [] });
}

/** Reads a playbook, given by path or by its name in a collection. What is wrong with it is added to `findings`. */
export async function loadPlaybook(name: string, loading: PlaybookLoading, findings: UserError[]): Promise<Playbook> {
  const importer = { inherited: NOTHING_INHERITED, variables: [] };
  const load = (): Promise<Play[]> => new PlaybookLoader(loading, findings).file(name, process.cwd(), importer);
  return { name, plays: await collecting(findings, [{ position: undefined }], load) };
}
