import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, readlinkSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { installRoles } from '../../src/playbook/galaxy/roles/install.ts';
import { installedRoles, removeRole } from '../../src/playbook/galaxy/roles/installed.ts';
import { parseRoleRequirement, readRoleRequirements } from '../../src/playbook/galaxy/roles/requirements.ts';
import { readSettings } from '../../src/playbook/settings.ts';
import { Project } from '../project.ts';
import { buildArchive, startRoleGalaxy } from './galaxy-server.ts';

const META = 'meta/main.yml';
const bare = { [META]: 'dependencies: []' };
const galaxy = await startRoleGalaxy({
  'acme.web': {
    '1.9.0': bare,
    '1.10.0': {
      [META]: 'dependencies: [common, {role: acme.base, version: "1.1", port: 80}]',
      'meta/requirements.yml': '- {src: acme.base, name: second}',
    },
    '1.2.0': bare,
  },
  'acme.base': { '1.1': { [META]: 'dependencies: [acme.web]' }, '1.10': bare },
  'acme.git': { '1.0': bare, '2.0': bare },
});
afterAll(galaxy.stop);

function setUp(files = {}) {
  const config = `[defaults]\nroles_path=roles\n[galaxy]\nserver=${galaxy.url}\n`;
  const project = new Project({ 'ansible.cfg': config, ...files });
  const install = async (names, options = {}) => {
    const roles = names.map((name) => parseRoleRequirement(name));
    const outcomes = [];
    await installRoles(roles, readSettings({}, project.folder), { deps: true, ...options }, (outcome) => {
      outcomes.push(`${outcome.name} ${outcome.version} ${outcome.kind}`);
    });
    return outcomes;
  };
  const archive = (entries) => {
    writeFileSync(project.path('role.tar.gz'), buildArchive([{ path: `top/${META}`, text: '{}' }, ...entries]));
    return project.path('role.tar.gz');
  };
  return { project, install, archive };
}

test('a requirements file is installed from a server, git and an archive, listed, and removed from', async () => {
  const { project, archive } = setUp({ [`db.git/${META}`]: '{}', 'db.git/tasks/main.yml': 'old' });
  const commit = 'git add . && git -c user.name=a -c user.email=a@b commit -qm x';
  const history = `git init -q && ${commit} && git tag v1 && echo new >tasks/main.yml && ${commit}`;
  execFileSync('sh', ['-c', history], { cwd: project.path('db.git') });
  const url = `file://${project.path('db.git')}`;
  const packed = archive([{ path: 'top/tests/self', type: 'SymbolicLink', linkpath: '../gone' }]);
  const roles = `- acme.web\r\n- git+${url},v1,old\r\n- {src: "${url}", scm: git, note: x}\r\n- include: more.yml\r\n`;
  writeFileSync(project.path('requirements.yml'), `\ufeffcollections: [a.b]\r\nroles:\r\n${roles}`);
  writeFileSync(
    project.path('more.yml'),
    `- {src: ${packed}, name: packed}\n- {src: acme.base, version: 1.10, name: n}`,
  );
  const { exitCode, output } = await project.deployctl(['role', 'install', '-r', 'requirements.yml']);
  expect([exitCode, output]).toEqual([0, expect.stringContaining('deployctl collection install -r requirements.yml')]);
  const tasks = (role) => readFileSync(project.path(`roles/${role}/tasks/main.yml`), 'utf8');
  expect([tasks('old'), tasks('db'), existsSync(project.path('roles/db/.git'))]).toEqual(['old', 'new\n', false]);
  expect(readlinkSync(project.path('roles/packed/tests/self'))).toBe('../gone');
  expect((await project.deployctl(['role', 'remove', 'packed'])).exitCode).toBe(0);
  expect((await project.deployctl(['role', 'list'])).output.trim().split('\n').slice(1)).toEqual([
    ...['- acme.base, 1.1', '- acme.web, 1.10.0', '- db, (unknown version)'],
    ...['- n, 1.10', '- old, v1', '- second, 1.10'],
  ]);
});

test('what is installed stays unless it is forced, and dependencies only with --force-with-deps', async () => {
  const { install } = setUp({ 'roles/mine/tasks/main.yml': '' });
  expect(await install(['acme.web,1.9.0'])).toEqual(['acme.web 1.9.0 installed']);
  expect(await install(['acme.web,1.10.0', 'acme.web'])).toEqual([
    'acme.web 1.9.0 other-version',
    'acme.web 1.9.0 present',
  ]);
  expect(await install(['acme.web', 'acme.base'], { force: true, deps: false })).toHaveLength(2);
  expect(await install(['acme.web'], { force: true })).toContain('acme.base 1.10 other-version');
  expect(await install(['acme.web'], { forceWithDeps: true })).toEqual([
    ...['acme.web 1.10.0 installed', 'acme.base 1.1 installed', 'second 1.10 installed'],
  ]);
  await expect(install(['acme.base,,mine'])).rejects.toThrow('was not installed from a requirement');
  await expect(install(['acme.base,7,x'])).rejects.toThrow('has no version 7');
  expect(await install(['acme.none', 'acme.base,,x'], { ignoreErrors: true })).toEqual([
    'acme.none  failed',
    'x 1.10 installed',
  ]);
});

test('a role that leads outside its folder is refused, and the older one stays whole', async () => {
  const { project, install, archive } = setUp();
  await install(['acme.base,1.10,kept']);
  const link = (path, linkpath, type = 'SymbolicLink') => ({ path: `top/${path}`, type, linkpath });
  for (const entries of [
    [{ path: 'top/../../../out' }],
    [{ path: project.path('out') }],
    [link('a', project.folder)],
    [link('a', '../beside')],
    [link('here', '.'), link('a', 'here/../gone')],
    [link('a', '../../../../ansible.cfg', 'Link')],
    [{ path: 'top/pipe', type: 'FIFO' }],
  ]) {
    await expect(install([`${archive(entries)},2,kept`], { force: true })).rejects.toThrow('cannot be installed');
  }
  for (const name of ['..', '../out', '.', project.path('out')]) {
    await expect(install([`acme.base,,${name}`], { force: true })).rejects.toThrow("cannot be a role's name");
  }
  expect(await installedRoles(project.path('roles'))).toMatchObject([{ name: 'kept', version: '1.10' }]);
  expect([readdirSync(project.path('roles')), existsSync(project.path('out'))]).toEqual([['kept'], false]);
});

test('no flag replaces or removes a checkout or a folder that is no role, and of a link only the link goes', async () => {
  const own = { 'roles/mine/tasks/main.yml': 'a', [`roles/clone/${META}`]: '{}', 'roles/clone/.git/HEAD': 'a' };
  const { project, install } = setUp({ ...own, 'roles/file': 'a' });
  for (const name of ['mine', 'clone', 'file']) {
    await expect(install([`acme.git,,${name}`], { force: true })).rejects.toThrow(/git checkout|has no meta/);
  }
  await expect(removeRole(project.path('roles'), 'clone')).rejects.toThrow('git checkout');
  for (const name of ['a', 'b']) symlinkSync('clone', project.path(`roles/${name}`));
  expect(await removeRole(project.path('roles'), 'a')).toBe(true);
  expect(await install(['acme.git,,b'], { force: true })).toEqual(['b 2.0 installed']);
  for (const [path, text] of Object.entries(own)) expect(project.read(path)).toBe(text);
});

test('one name from two sources is warned of, and the role that is kept gets its dependencies', async () => {
  const warnings = [];
  const options = { force: true, warn: (message) => warnings.push(message) };
  expect(await setUp().install(['acme.git,,x', 'acme.web,,x'], options)).toContain('second 1.10 installed');
  expect(warnings).toEqual(['x is asked for from acme.git and from acme.web. The second is kept.']);
});

test('an archive is one whole role, with or without a top folder', async () => {
  const { project, install } = setUp();
  const from = (paths, cut = 0) => {
    const packed = buildArchive(paths.map((path) => ({ path, text: '{}' })));
    writeFileSync(project.path('a.tgz'), packed.subarray(0, packed.length - cut));
    return install([`${project.path('a.tgz')},1,a`], { force: true });
  };
  expect(await from([`tests/x/${META}`, META])).toEqual(['a 1 installed']);
  await expect(from([`r/a/${META}`, `r/b/${META}`])).rejects.toThrow('several roles: r/a, r/b');
  await expect(from(['r/tasks/main.yml', `r/tests/x/${META}`])).rejects.toThrow('not a role');
  await expect(from([META, 'tasks/main.yml', 'vars/main.yml'], 30)).rejects.toThrow('cannot be installed');
  expect(readdirSync(project.path('roles/a'))).toEqual(['meta', 'tests']);
});

test('versions that YAML takes for numbers are each read as written', async () => {
  const text = '\ufeff[{src: a.b, version: 1.10}, {src: c.d, "version": 2.0 },\r\n {version: 010, src: e.f}]';
  const roles = await readRoleRequirements(setUp({ 'r.yml': text }).project.path('r.yml'));
  expect(roles.map(({ version }) => version)).toEqual(['1.10', '2.0', '010']);
});

test("from a git hook, a branch and a commit are installed and play, and the hook's repository is left alone", async () => {
  const { project } = setUp({
    [`db/${META}`]: '{}',
    'db/tasks/main.yml': '- debug: msg=old',
    'play.yml': '- {hosts: localhost, gather_facts: false, roles: [a, b]}',
  });
  const sh = (script) => execFileSync('sh', ['-c', script], { cwd: project.path('db'), encoding: 'utf8' }).trim();
  const commit = 'git add . && git -c user.name=a -c user.email=a@b commit -qm x';
  const id = sh(`git init -q ../own && git init -q && ${commit} && git rev-parse HEAD`);
  sh(`git checkout -qb next && sed -i s/old/new/ tasks/main.yml && ${commit} && git checkout -q -`);
  const env = { GIT_DIR: project.path('own/.git'), GIT_INDEX_FILE: project.path('own/.git/index') };
  const names = [`git+${project.path('db')},${id},a`, `git+${project.path('db')},next,b`];
  expect(await project.deployctl(['role', 'install', ...names], { env })).toMatchObject({ exitCode: 0 });
  expect(existsSync(env.GIT_INDEX_FILE)).toBe(false);
  expect((await project.deployctl(['run', 'play.yml'])).output).toMatch(/\bold\b.*\bnew\b/s);
});

test('an interrupted install leaves only the older role', async () => {
  const { project, install } = setUp();
  await install(['acme.git,1.0,a']);
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const running = project.startDeployctl(['role', 'install', '-f', `http://127.0.0.1:${server.address().port}/a,2,a`]);
  await once(server, 'request');
  running.child.kill('SIGINT');
  await running.result;
  server.close();
  expect(readdirSync(project.path('roles'))).toEqual(['a']);
  expect(await installedRoles(project.path('roles'))).toMatchObject([{ version: '1.0' }]);
});

test('credentials in a URL are not printed', async () => {
  const url = galaxy.url.replace('//', '//me:open-sesame@');
  const { project } = setUp({ 'r.yml': `- git+${url}/none.git?token=sesame-too\n- ${url}/none.tar.gz\n` });
  for (const flags of [[], ['-i']]) {
    const { exitCode, output } = await project.deployctl(['role', 'install', '-r', 'r.yml', ...flags]);
    expect([exitCode, output]).toEqual([flags.length ? 0 : 1, expect.stringContaining('none.git')]);
    expect(output).not.toContain('sesame');
  }
});

test('git logs in with the credentials of a URL', async () => {
  const { project, install } = setUp({ [`db/${META}`]: '{}' });
  const history = 'git init -q && git add . && git -c user.name=a -c user.email=a@b commit -qm x && git tag v1';
  execFileSync('sh', ['-c', `${history} && git update-server-info`], { cwd: project.path('db') });
  const server = createServer(({ url, headers }, response) => {
    const file = project.path(`db/.git${url.replace(/^\/db|\?.*/g, '')}`);
    if (headers.authorization !== `Basic ${btoa('me:a@b/c')}`)
      response.writeHead(401, { 'www-authenticate': 'Basic' }).end();
    else if (existsSync(file)) response.end(readFileSync(file));
    else response.writeHead(404).end();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const url = `http://me:a%40b%2Fc@127.0.0.1:${server.address().port}/db`;
  expect(await install([`git+${url},v1`]).finally(() => server.close())).toEqual(['db v1 installed']);
});

test('a file that includes itself, and another scm, are refused at their line', async () => {
  const { project } = setUp({ 'hg.yml': '- a.b\n- {src: x, scm: hg}' });
  writeFileSync(project.path('loop.yml'), `- include: ${project.path('loop.yml')}`);
  await expect(readRoleRequirements(project.path('loop.yml'))).rejects.toThrow('includes itself');
  await expect(readRoleRequirements(project.path('hg.yml'))).rejects.toMatchObject({ position: { line: 2 } });
});

test('SOURCE,VERSION,NAME gives back its parts', () => {
  const word = fc.stringMatching(/^[a-z0-9][\w.+-]{0,8}$/);
  const property = fc.property(word, word, word, (path, version, name) => {
    const source = `ssh://git@host/${path}.git`;
    expect(parseRoleRequirement(`git+${source},${version},${name}`)).toMatchObject({ source, version, name });
    expect(parseRoleRequirement(`git+${source}`)).toMatchObject({ name: path, isGit: true, version: undefined });
  });
  fc.assert(property, { seed: 1 });
});
