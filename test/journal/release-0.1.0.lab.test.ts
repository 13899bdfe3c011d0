// The sample is what release 0.1.0 stored when its project failed at the task `Gate`, and how it found and left the host.
// Only the lab's paths and addresses are replaced, by names between `@`. Never change it: a later format gets its own.
import { cpSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { useLab } from '../lab/use-lab.ts';
import { Project } from '../project.ts';
import { writeFiles } from '../write-files.ts';

const SAMPLE = fileURLToPath(new URL('release-0.1.0', import.meta.url));
const OBJECTS = '/api/v1/namespaces/default/configmaps';
const LOG = '/var/tmp/commands';

const lab = await useLab({ hosts: 1, api: true });
const [host] = lab.hosts;
await lab.api.installKubeconfig(host);

function sample(name: string, project: Project): string {
  const values = { PROJECT: project.folder, KEY: lab.privateKeyFile, API: lab.api.url, ADDRESS: host.address };
  return readFileSync(`${SAMPLE}/${name}`, 'utf8').replace(/@([A-Z]+)@/g, (_, key) => values[key]);
}

function recreation({ path, type, mode, owner, content = '' }): string {
  if (type === 'l') return `ln -s ${content} ${path}`;
  const make = type === 'd' ? `mkdir -p ${path}` : `echo ${btoa(content)} | base64 -d > ${path}`;
  return `${make}; chown ${owner} ${path}; chmod ${mode} ${path}`;
}

/** Puts the controller, the host and the cluster where the release left them. */
async function restore() {
  const project = new Project({ 'hosts.yml': lab.inventory() });
  cpSync(`${SAMPLE}/project`, project.folder, { recursive: true });
  const { id, digestKey, before, after } = JSON.parse(sample('state.json', project));
  writeFiles(`${project.home}/.local/state/deployctl`, {
    [`runs/${id}.jsonl`]: sample('journal.jsonl', project),
    key: Buffer.from(digestKey, 'hex'),
  });
  const clear = 'umount /srv/mounted; set -e; rm -rf /srv/* /root/.local/state/deployctl';
  await host.run([clear, ...after.files.map(recreation), 'mount --bind /srv/data /srv/mounted'].join('\n'));
  await lab.api.request('DELETE', OBJECTS);
  for (const object of after.objects) await lab.api.request('POST', OBJECTS, object);
  return { project, id, before };
}

async function currentState() {
  const listing = await host.run(`find /srv/* /etc/fstab -printf '%p\\t%y\\t%m\\t%u\\n' | sort`);
  const files = listing.split('\n').map(async (line) => {
    const [path, type, mode, owner] = line.split('\t');
    return { path, type, mode, owner, content: type === 'f' ? await host.read(path) : undefined };
  });
  const { items } = await lab.api.get(OBJECTS);
  return {
    files: await Promise.all(files),
    objects: items.map(({ metadata: { name }, data }) => ({ metadata: { name }, data })),
  };
}

async function succeeding(project: Project, args: string[]) {
  const result = await project.deployctl(args);
  expect(result.exitCode, result.output).toBe(0);
  return result;
}

test('a run of the release is listed, reported and rolled back', async () => {
  const { project, id, before } = await restore();
  const { runs } = JSON.parse((await succeeding(project, ['runs', '--json'])).stdout);
  expect(runs).toMatchObject([{ id, state: 'failed', hosts: 1, failedHosts: ['h1'], playbooks: ['site.yml'] }]);
  await succeeding(project, ['report', '-o', 'page.html']);
  for (const text of ['write /srv/conf', '+three', 'non-zero return code'])
    expect(project.read('page.html')).toContain(text);
  const stopped = await project.deployctl(['rollback', '--yes']);
  expect([stopped.exitCode, stopped.stdout]).toEqual([2, expect.stringContaining('STOPPED')]);
  expect(await host.run('ls /srv')).not.toContain('link');
  expect((await succeeding(project, ['rollback', '--yes', '--force'])).output).not.toContain('skipped');
  expect(await currentState()).toEqual(before);
});

test('a run of the release resumes with nothing repeated or lost, and both are rolled back together', async () => {
  const { project, before } = await restore();
  const logged = await host.read(LOG);
  await host.run('touch /var/tmp/gate');
  const { stdout, output } = await succeeding(project, ['run', '--resume']);
  expect([...stdout.matchAll(/^(?:TASK|RUNNING HANDLER) \[(.*)\]/gm)].map(([, name]) => name)).toEqual([
    'include_tasks',
    'Gate',
    'Last',
    'note',
  ]);
  expect(output).not.toContain('WARNING');
  expect(await host.read(LOG)).toBe(`${logged}handler first\n`);
  expect(await host.read('/srv/last')).toBe('first, item b, 1.5, one, hello a+b {{ not a template }}');
  await succeeding(project, ['rollback', '--yes', '--force']);
  expect(await currentState()).toEqual(before);
});
