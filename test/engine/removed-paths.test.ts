import { expect, test } from 'vitest';
import { commandsOf, removedPaths } from '../../src/engine/removed-paths.ts';

test.each([
  ['rm -rf /a/ "/b c" 2>/dev/null', ['/a', '/b c']],
  ['/bin/mv -f /a /b /c', ['/a', '/b']],
  ['mv -t /c /a', ['/a']],
  ['cd /opt && rm -r app/* || true', ['/opt/app']],
  ['rm relative; rm -rf /*', []],
  ["echo rm /a; docker rm /b; rm '/unclosed", []],
])('%s takes away %j', (line, paths) => {
  expect(removedPaths(commandsOf(line))).toEqual(paths);
});
