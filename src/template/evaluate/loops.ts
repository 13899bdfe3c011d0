import { filterSteps, repeat, step } from '../../controller/suspension.ts';
import { UserError } from '../../errors.ts';
import { equal } from '../../values/compare.ts';
import { type Traced, tracedList, traceEntry, untraced } from '../../values/origin.ts';
import { Undefined, type Value } from '../../values/value.ts';
import { MAX_LOOP_PASSES } from '../limits.ts';
import { Builtin, TemplateObject } from '../objects.ts';
import type { Node } from '../syntax/tree.ts';
import { traceIteration } from '../tracing.ts';
import { compileTarget } from './assignment.ts';
import { deeper } from './depth.ts';
import type { ExpressionCompiler } from './expressions.ts';
import type { Execute, Frame } from './frame.ts';
import type { Output } from './output.ts';

/** The `loop` variable. */
class Loop extends TemplateObject {
  readonly typeName = 'LoopContext';
  index = 0;
  private lastSeen: Value[] | undefined;

  constructor(
    private readonly source: Traced<Value[]>,
    private readonly depth: number,
    private readonly recurse: ((items: Traced) => Traced) | undefined,
  ) {
    super();
  }

  override attribute(name: string): Value | undefined {
    const { index, depth } = this;
    const visited = untraced(this.source);
    switch (name) {
      case 'index':
        return BigInt(index + 1);
      case 'index0':
        return BigInt(index);
      case 'revindex':
        return BigInt(visited.length - index);
      case 'revindex0':
        return BigInt(visited.length - index - 1);
      case 'first':
        return index === 0;
      case 'last':
        return index === visited.length - 1;
      case 'length':
        return BigInt(visited.length);
      case 'depth':
        return BigInt(depth + 1);
      case 'depth0':
        return BigInt(depth);
      case 'previtem':
        return index > 0 ? visited[index - 1] : new Undefined('there is no previous item');
      case 'nextitem':
        return index < visited.length - 1 ? visited[index + 1] : new Undefined('there is no next item');
      case 'cycle':
        return new Builtin(name, (choices) => this.cycle(choices));
      case 'changed':
        return new Builtin(name, (values) => this.changed(values));
      default:
        return undefined;
    }
  }

  override traceAttribute(name: Value, found: Value): Traced {
    if (name !== 'previtem' && name !== 'nextitem') return found;
    return traceEntry(this.source, this.index + (name === 'nextitem' ? 1 : -1), found);
  }

  override callTraced([items = null]: Traced[]): Traced {
    if (!this.recurse) throw new UserError("Only a loop that is marked 'recursive' can be called");
    return this.recurse(items);
  }

  private cycle(choices: Value[]): Value {
    if (choices.length === 0) throw new UserError('loop.cycle() needs something to cycle through');
    return choices[this.index % choices.length] ?? null;
  }

  private changed(values: Value[]): boolean {
    const changed = !this.lastSeen || !equal(this.lastSeen, values);
    this.lastSeen = values;
    return changed;
  }
}

export function compileFor(node: Node<'For'>, { compile, compileTest, compileBody }: ExpressionCompiler): Execute {
  const assign = compileTarget(node.name);
  const source = compile(node.arr);
  const test = node.test && compileTest(node.test);
  const body = compileBody(node.body);
  const otherwise = node.else_ && compileBody(node.else_);

  const enter = (outer: Frame, item: Traced): Frame => {
    if (++outer.rendering.loopPasses > MAX_LOOP_PASSES) {
      throw new UserError(`The loops of this template make more than ${MAX_LOOP_PASSES} passes`);
    }
    const frame = outer.child();
    assign(frame, item);
    return frame;
  };

  const visit = (outer: Frame, output: Output, iterable: Traced, depth: number): ReturnType<Execute> => {
    // A list is visited as it is, since the body may add to it.
    const list = step((): Traced<Value[]> => {
      if (!test && Array.isArray(untraced(iterable))) return iterable as Traced<Value[]>;
      const all = step(traceIteration, iterable);
      return tracedList(test ? filterSteps(all, (item) => test(step(() => enter(outer, item)))) : all);
    });
    const items = untraced(list);
    if (step(() => items.length === 0))
      return otherwise?.(
        step(() => outer.child()),
        output,
      );
    const recurse = (inner: Traced): Traced =>
      deeper(() => outer.capture((_, to) => visit(outer, to, inner, depth + 1)));
    const loop = step(() => new Loop(list, depth, node.recursive ? recurse : undefined));
    const enterPass = (): Frame => {
      const frame = enter(outer, traceEntry(list, loop.index, items[loop.index] ?? null));
      frame.locals.set('loop', loop);
      return frame;
    };
    repeat(() => body(step(enterPass), output) !== 'break' && ++loop.index < items.length);
    return undefined;
  };

  return (frame, output) => visit(frame, output, source(frame), 0);
}
