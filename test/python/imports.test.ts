import { expect, test } from 'vitest';
import { importedNames } from '../../src/python/imports.ts';

test.each([
  ['import a.b as c, d', ['a.b', 'd']],
  ['from a import (\n  b,  # not (c)\r\n  d as e,\n)', ['a', 'a.b', 'a.d']],
  ['from a import b, \\\n  c', ['a', 'a.b', 'a.c']],
  ['from a import *', ['a']],
  ['try: import a; import b', ['a', 'b']],
  ['from . import a', ['top.mid', 'top.mid.a']],
  ['    from ..utils.x import a', ['top.utils.x', 'top.utils.x.a']],
  ['important = 1\n# import a', []],
])('%j', (source, names) => expect([...importedNames(source, 'top.mid')]).toEqual(names));
