import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Project } from '../project.ts';
import { installRelease } from './releases.ts';

const dataUrl = (content) => `data:;base64,${Buffer.from(content).toString('base64')}`;

test('a program is taken from an archive whose checksum is listed', async () => {
  const project = new Project({ 'release/tool': '#!/bin/sh\necho works\n' });
  const archive = execFileSync('tar', ['-czf', '-', 'release'], { cwd: project.folder });
  const checksums = `${createHash('sha256').update(archive).digest('hex')}  release.tar.gz\n`;
  const release = { url: dataUrl(archive), checksumsUrl: dataUrl(checksums), member: 'release/tool' };
  await installRelease('tool', release, project.path('bin'));
  expect(execFileSync(project.path('bin/tool'), { encoding: 'utf8' })).toBe('works\n');
});

test('a download with another checksum is not installed', async () => {
  const project = new Project();
  const release = { url: dataUrl('program'), checksumsUrl: dataUrl('0'.repeat(64)) };
  await expect(installRelease('tool', release, project.folder)).rejects.toThrow('does not match its checksum');
  expect(existsSync(project.path('tool'))).toBe(false);
});
