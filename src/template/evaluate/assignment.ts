import { UserError } from '../../errors.ts';
import { originOf, SECRET, setTraced, type Traced, untraced } from '../../values/origin.ts';
import { defined } from '../../values/python.ts';
import { Namespace } from '../objects.ts';
import { constantText, type Expression } from '../syntax/tree.ts';
import { traceIteration } from '../tracing.ts';
import type { Frame } from './frame.ts';
import { declaredName } from './macros.ts';

export type Assign = (frame: Frame, value: Traced) => void;

/** The left side of `set`, `for` or `with`: a name, several to unpack into, or an attribute of a namespace. */
export function compileTarget(node: Expression): Assign {
  if (node.typename === 'Tuple') {
    const targets = node.children.map(compileTarget);
    return (frame, value) => {
      const items = traceIteration(value);
      if (items.length !== targets.length) {
        const problem = items.length > targets.length ? 'too many' : 'not enough';
        throw new UserError(`${problem} values to unpack (expected ${targets.length}, got ${items.length})`);
      }
      for (const [index, assign] of targets.entries()) assign(frame, items[index] ?? null);
    };
  }
  if (node.typename === 'LookupVal') {
    const [holder, attribute] = [declaredName(node.target), constantText(node.val) ?? ''];
    return (frame, value) => {
      const namespace = defined(untraced(frame.resolve(holder, node)));
      if (!(namespace instanceof Namespace && namespace.typeName === 'Namespace')) {
        throw new UserError(`Cannot assign to an attribute of '${holder}', which was not made with namespace()`);
      }
      setTraced(namespace.entries, attribute, value);
      frame.rendering.secrecy |= originOf(value) & SECRET;
    };
  }
  const name = declaredName(node);
  return (frame, value) => void frame.locals.set(name, value);
}
