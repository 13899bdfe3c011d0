import { describe, expect, test } from 'vitest';
import { KEPT_RUNS, MAX_COPY_KIB } from '../../src/host/undo/record.ts';
import { planRollback } from '../../src/host/undo/rollback.ts';
import { recordUndo } from '../../src/host/undo/store.ts';

const outcomes = (findings) => findings.map(({ outcome }) => outcome);

export function describeUndoing(openSite) {
  const open = async (setup?) => Object.assign(await openSite(setup), { undoRun: 'run1' });

  describe('undo', () => {
    test('every kind of change is reversed, and a second rollback finds nothing to do', async () => {
      const site = await open(`mkdir -p tree/sub kept/sub empty from; echo old > f; echo old > g; echo old > 'new
line'; chmod 640 f; echo x > tree/sub/x; ln -s x tree/sub/l; ln -s f link; echo y > kept/sub/y; echo y > y
        echo new > from/y; mkdir from/dir; echo z > from/dir/z; tar -cf a.tar -C from y dir`);
      const before = await site.snapshot();
      await site.run('file', { path: 'made/deep/', state: 'directory', mode: '0700' });
      await site.run('copy', { content: 'a', dest: 'made/deep/file' });
      await site.run('lineinfile', { path: 'made/other/file', line: 'a', create: true });
      await site.run('copy', { content: 'first', dest: 'f', mode: '0600' });
      await site.run('lineinfile', { path: 'link', line: 'second' });
      await site.run('file', { path: 'f', mode: '0444' });
      await site.run('copy', { content: 'a', dest: 'link' });
      await site.run('file', { path: 'g', src: 'f', state: 'link', force: true });
      await site.run('file', { path: 'empty', src: 'f', state: 'link', force: true });
      await site.run('file', { path: 'hard', src: 'kept/sub/y', state: 'hard' });
      await site.run('file', { path: 'kept', recurse: true, mode: 'go=' });
      await site.run('file', { path: 'new\nline', state: 'absent' });
      await site.run('copy', { content: 'changed', dest: 'tree/sub/x' });
      await site.run('copy', { content: 'added', dest: 'tree/sub/added' });
      await site.run('file', { path: 'tree', state: 'absent' });
      await site.run('unarchive', { src: 'a.tar', dest: '.', remote_src: true });
      expect(new Set(outcomes(await site.rollBack()))).toEqual(new Set(['undo']));
      expect(await site.snapshot()).toBe(before);
      expect(await site.rollBack()).toEqual([]);
    });

    test('a removed tree comes back with the owners and modes of its empty folders and links', async () => {
      const site = await open(`mkdir -p t/a/empty t/b/empty; echo x > t/a/f; ln -s a t/l; chmod 750 t/b/empty
        [ "$(id -u)" != 0 ] || chown -hR 1234:1234 t`);
      const before = await site.snapshot();
      site.undoRun = 'run1';
      await site.run('file', { path: 't', state: 'absent' });
      await site.rollBack();
      expect(await site.snapshot()).toBe(before);
    });

    test('the record goes in the request of the change, in a folder that only its owner can enter', async () => {
      const site = await open('echo old > f');
      const inode = await site.sh('stat -c %i f');
      expect(await site.countRequests(() => site.run('copy', { content: 'new', dest: 'f' }))).toBe(2);
      expect(await site.sh('ls -A')).toBe('f\n');
      expect(await site.sh('cd ../state/deployctl; stat -c %a . undo-v1 undo-v1/run1')).toBe('700\n700\n700\n');
      expect(await site.sh('stat -c %i ../state/deployctl/undo-v1/run1/*.copy')).toBe(inode);
    });

    test('what was changed since is skipped and named, and no data of others is deleted', async () => {
      const site = await open('echo old > edited; echo old > moded; echo old > removed; echo only > source');
      await site.run('file', { path: 'edited', mode: '0600' });
      for (const dest of ['edited', 'moded', 'created']) await site.run('copy', { content: 'new', dest });
      await site.run('file', { path: 'removed', state: 'absent' });
      await site.run('file', { path: 'volume', state: 'directory' });
      await site.run('file', { path: 'hard', src: 'source', state: 'hard' });
      await site.sh('echo mine | tee edited created removed volume/data; chmod 600 moded; rm source');
      const edited = await site.snapshot();
      expect((await site.rollBack()).map(({ reason }) => reason.replace(`${site.folder}/`, ''))).toEqual([
        'hard has been parted from the file that it was a link to since',
        'volume has been filled with other files, such as data, since',
        'removed has been replaced since',
        'created has been edited since',
        'moded has been given another mode since',
        'edited has been edited since',
        'edited has been edited since',
      ]);
      expect(await site.snapshot()).toBe(edited);
    });

    test('an edit between the preview and the step is noticed', async () => {
      const site = await open();
      await site.run('copy', { content: 'new', dest: 'f' });
      const [step] = (await planRollback([site.host()], ['run1'])).steps;
      await site.sh('echo mine > f');
      expect([step.forecast.outcome, (await step.perform()).outcome]).toEqual(['undo', 'skipped']);
      expect(await site.sh('cat f')).toBe('mine\n');
    });

    test('a step that was recorded but never took effect needs nothing', async () => {
      const site = await open('echo old > f');
      await site.run('copy', { content: 'new', dest: 'f' });
      await site.sh('echo old > f');
      expect(outcomes(await site.rollBack())).toEqual(['unchanged']);
    });

    test('a temporary directory that the run removed does not come back', async () => {
      const site = await open();
      const { path } = await site.run('tempfile', { path: site.folder, state: 'directory' });
      await site.sh(`echo x > ${path}/by-a-command`);
      await site.run('file', { path, state: 'absent' });
      expect(await site.rollBack()).toEqual([]);
      expect(await site.sh('ls -A')).toBe('');
    });

    test("runs, and other layers' records, are undone in one reverse order", async () => {
      const site = await open();
      const undone = [];
      const note = async (data) => ({ outcome: 'undo', action: `drop ${data}`, apply: async () => undone.push(data) });
      await recordUndo(site.host(), { type: 'note', summary: 'note', data: 'one\t\n' });
      await site.run('copy', { content: '1', dest: 'f' });
      site.undoRun = 'run2';
      await recordUndo(site.host(), { type: 'note', summary: 'note', data: 'two' });
      await site.run('copy', { content: '2', dest: 'f' });
      await recordUndo(site.host(), { type: 'future', summary: 'unknown', data: null });
      const findings = await site.rollBack(['run1', 'run2'], { note }, [site.host(), site.host()], { force: true });
      expect(findings.map(({ action, outcome }) => action?.split(' ')[0] ?? outcome).join()).toBe(
        'irreversible,restore,drop,remove,drop',
      );
      expect(undone).toEqual(['two', 'one\t\n']);
    });

    test('without a place for records the change is made, and known not to be undoable', async () => {
      const site = await open('echo in the way > ../state; echo old > f');
      expect(await site.run('copy', { content: 'new', dest: 'f' })).toMatchObject({ changed: true, size: 3 });
      expect(site.unrecorded).toEqual(['write f']);
      expect(await planRollback([site.host()], ['run1'])).toMatchObject({ steps: [], runsWithoutRecords: ['run1'] });
    });

    test('no copy is kept of a file past the limit, and only the last runs are kept', async () => {
      const site = await open(`dd if=/dev/null of=huge bs=1024 seek=${MAX_COPY_KIB + 1}`);
      await site.run('file', { path: 'huge', state: 'absent' });
      expect(await site.rollBack()).toEqual([{ outcome: 'held', reason: expect.stringContaining('too large') }]);
      await site.sh(`cd ../state/deployctl/undo-v1; mkdir $(seq ${KEPT_RUNS}); touch -t 202001010000 run1 1`);
      site.undoRun = 'latest';
      await site.run('file', { path: 'd', state: 'directory' });
      const kept = (await site.sh('ls ../state/deployctl/undo-v1')).trim().split('\n');
      expect([kept.length, kept.includes('latest'), kept.includes('run1')]).toEqual([KEPT_RUNS, true, false]);
    });

    test('the records are not touched by a change to a directory above them', async () => {
      const site = await open();
      await site.run('copy', { content: 'a', dest: 'f' });
      await site.run('file', { path: site.root, recurse: true, mode: 'a+rX' });
      expect(await site.sh('stat -c %a ../state/deployctl/undo-v1')).toBe('700\n');
      expect((await site.run('file', { path: site.root, recurse: true, mode: 'a+rX' })).changed).toBe(false);
    });

    test('with undo off, nothing is kept', async () => {
      const site = await openSite('echo old > f');
      await site.run('copy', { content: 'new', dest: 'f' });
      expect(await site.sh('ls -A ..')).toBe('work\n');
    });
  });
}
