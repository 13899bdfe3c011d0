import { step } from '../../controller/suspension.ts';
import { compare, contains, equal, findKey } from '../../values/compare.ts';
import { hasTemplateSyntax } from '../../values/data.ts';
import {
  COMPOSED,
  markEntries,
  NEUTRAL,
  originOf,
  SECRET,
  setTraced,
  type Traced,
  traced,
  tracedList,
  traceItems,
  untraced,
  withOrigin,
} from '../../values/origin.ts';
import { defined, str, toKey, truthy } from '../../values/python.ts';
import { type Dict, Tuple, type Value } from '../../values/value.ts';
import { getSlice, traceAttribute, traceItem } from '../access.ts';
import { LOOKUP_FUNCTIONS } from '../globals.ts';
import { privateCopy } from '../lazy.ts';
import { literal } from '../literals.ts';
import { BLANK, unblank } from '../objects.ts';
import { add, applySign, divide, floorDivide, modulo, multiply, power, subtract } from '../operators.ts';
import { showComposed } from '../shown-text.ts';
import { type Body, constantText, type Expression, type Node } from '../syntax/tree.ts';
import { chosenFrom, madeOf, mixedOrigin } from '../tracing.ts';
import { bareArguments, callValue, compileArguments, foundBySecret } from './calls.ts';
import type { Evaluate, Execute, Frame } from './frame.ts';
import { compileMacro } from './macros.ts';

const BINARY = {
  Add: add,
  Sub: subtract,
  Mul: multiply,
  Div: divide,
  FloorDiv: floorDivide,
  Mod: modulo,
  Pow: power,
  Concat: (a: Value, b: Value): Value => str(a) + str(b),
};

const COMPARISONS: Readonly<Record<Node<'CompareOperand'>['type'], (a: Value, b: Value) => boolean>> = {
  '==': equal,
  '!=': (a, b) => !equal(a, b),
  '<': (a, b) => compare(a, b, '<') < 0,
  '<=': (a, b) => compare(a, b, '<=') <= 0,
  '>': (a, b) => compare(a, b, '>') > 0,
  '>=': (a, b) => compare(a, b, '>=') >= 0,
  in: (a, b) => contains(b, a),
  'not in': (a, b) => !contains(b, a),
};

const isTrue = (value: Traced): boolean => truthy(unblank(untraced(value)));

/** The items of two lists keep their origins. */
function traceSum(result: Value, a: Traced, b: Traced): Traced {
  const [left, right] = [untraced(a), untraced(b)];
  if (!Array.isArray(left) || !Array.isArray(right)) return madeOf(result, [a, b]);
  const items = [a, b].flatMap((list) => traceItems(list as Traced<Value[]>));
  return tracedList(items, result instanceof Tuple ? new Tuple() : []);
}

/** Turns expressions into closures. */
export class ExpressionCompiler {
  /** `quoted` says what becomes of a template inside a string: Ansible renders those in conditions and lookups. */
  constructor(
    readonly compileBody: (body: Body) => Execute,
    private readonly quoted?: 'condition' | 'lookup',
  ) {}

  /** Each expression is a step, except those that give the same when they are evaluated again. */
  readonly compile = (node: Expression): Evaluate => {
    const evaluate = this.expression(node);
    const isStable = node.typename === 'Symbol' || (node.typename === 'Literal' && !this.quoted);
    return isStable ? evaluate : (frame) => step(evaluate, frame);
  };

  /** Whether an expression is true. That is remembered, since what it guards may change the value. */
  readonly compileTest = (node: Expression): ((frame: Frame) => boolean) => {
    const evaluate = this.expression(node);
    const holds = (frame: Frame): boolean => isTrue(evaluate(frame));
    return (frame) => step(holds, frame);
  };

  private expression(node: Expression): Evaluate {
    switch (node.typename) {
      case 'Literal':
        return this.literal(node);
      case 'Symbol': {
        const name = node.value;
        return (frame) => frame.resolve(name, node);
      }
      case 'Array':
      case 'Tuple':
        return this.sequence(node);
      case 'Dict':
        return this.dict(node);
      case 'LookupVal':
        return this.member(node);
      case 'Slice':
        return this.slice(node);
      case 'FunCall':
        return this.call(node);
      case 'Filter':
      case 'Is':
        return this.application(node);
      case 'InlineIf':
        return this.choice(node);
      case 'Compare':
        return this.comparison(node);
      case 'Not':
      case 'Neg':
      case 'Pos':
        return this.unary(node);
      case 'Capture': {
        const body = this.compileBody(node.body);
        return (frame) => step(() => frame.child()).capture(body);
      }
      case 'Caller':
        return compileMacro('caller', node, this.compile, this.compileBody);
      default:
        return this.binary(node);
    }
  }

  private literal(node: Node<'Literal'>): Evaluate {
    const { value } = node;
    const { quoted } = this;
    const constant = traced(value, COMPOSED);
    if (!quoted || typeof value !== 'string' || !hasTemplateSyntax(value))
      return (frame) => withOrigin(constant, frame.rendering.secrecy);
    return (frame) => {
      const { rules } = frame.surroundings;
      const result = frame.surroundings.renderQuoted(value, frame.positionOf(node));
      return quoted === 'condition' && rules.splicesConditions
        ? madeOf(rules.print(untraced(result) ?? ''), [result])
        : result;
    };
  }

  private sequence(node: Node<'Array' | 'Tuple'>): Evaluate {
    const items = node.children.map(this.compile);
    const list = (frame: Frame): Traced[] => items.map((item) => item(frame));
    return node.typename === 'Tuple'
      ? (frame) => tracedList(list(frame), new Tuple())
      : (frame) => literal(items.length === 0 ? markEntries([], NEUTRAL) : tracedList(list(frame)));
  }

  private dict(node: Node<'Dict'>): Evaluate {
    const entries = node.children.map((pair) => [this.compile(pair.key), this.compile(pair.value)] as const);
    return (frame) => {
      const pairs = entries.map(([key, value]) => [key(frame), value(frame)] as const);
      const dict = markEntries<Dict>(new Map(), 0, mixedOrigin(pairs.map(([key]) => key)));
      for (const [key, value] of pairs) setTraced(dict, findKey(dict, untraced(key)) ?? toKey(untraced(key)), value);
      return literal(dict);
    };
  }

  private member(node: Node<'LookupVal'>): Evaluate {
    const target = this.compile(node.target);
    const name = node.dotted ? constantText(node.val) : undefined;
    if (name !== undefined) return (frame) => traceAttribute(target(frame), name, frame.positionOf(node.val));
    const key = this.compile(node.val);
    return (frame) => {
      const [holder, given] = [target(frame), key(frame)];
      const found = traceItem(holder, untraced(given), frame.positionOf(node.val));
      return originOf(given) & SECRET ? foundBySecret(found, given, frame) : found;
    };
  }

  private slice(node: Node<'Slice'>): Evaluate {
    const target = this.compile(node.target);
    const bounds = [node.start, node.stop, node.step].map((bound) => bound && this.compile(bound));
    return (frame) => {
      const whole = target(frame);
      const given = bounds.map((bound) => bound?.(frame) ?? null);
      const [from = null, to = null, stride] = given.map(untraced);
      return chosenFrom(getSlice(untraced(whole), from, to, stride), whole, given);
    };
  }

  private call(node: Node<'FunCall'>): Evaluate {
    const isLookup = node.name.typename === 'Symbol' && LOOKUP_FUNCTIONS.has(node.name.value);
    const callee = this.compile(node.name);
    const args = compileArguments(
      node.args,
      isLookup ? new ExpressionCompiler(this.compileBody, 'lookup').compile : this.compile,
    );
    return (frame) => {
      const result = callValue(callee(frame), args(frame), frame);
      // A lookup may hand back a stored variable.
      return isLookup && frame.rendering.isolated ? privateCopy(result) : result;
    };
  }

  private application(node: Node<'Filter' | 'Is'>): Evaluate {
    const name = node.name.value;
    const input = this.compile(node.input);
    const args = compileArguments(node.args, this.compile);
    if (node.typename === 'Filter') return (frame) => frame.surroundings.runFilter(name, input(frame), args(frame));
    return (frame) => frame.surroundings.runTest(name, input(frame), bareArguments(args(frame)));
  }

  private choice(node: Node<'InlineIf'>): Evaluate {
    const [condition, chosen] = [this.compileTest(node.cond), this.compile(node.body)];
    const otherwise = node.else_ ? this.compile(node.else_) : () => BLANK;
    return (frame) => (condition(frame) ? chosen(frame) : otherwise(frame));
  }

  private comparison(node: Node<'Compare'>): Evaluate {
    const first = this.compile(node.expr);
    const steps = node.ops.map(({ type, expr }) => [COMPARISONS[type], this.compile(expr)] as const);
    return (frame) => {
      let left = defined(unblank(untraced(first(frame))));
      for (const [holds, operand] of steps) {
        const right = defined(unblank(untraced(operand(frame))));
        if (!(steps.length > 1 ? step(() => holds(left, right)) : holds(left, right))) return false;
        left = right;
      }
      return true;
    };
  }

  private unary(node: Node<'Not' | 'Neg' | 'Pos'>): Evaluate {
    const operand = this.compile(node.target);
    if (node.typename === 'Not') return (frame) => !isTrue(operand(frame));
    const sign = node.typename === 'Neg' ? '-' : '+';
    return (frame) => {
      const value = operand(frame);
      return madeOf(applySign(sign, untraced(value)), [value]);
    };
  }

  private binary(node: Node<keyof typeof BINARY | 'And' | 'Or'>): Evaluate {
    const [left, right] = [this.compile(node.left), this.compile(node.right)];
    if (node.typename === 'And' || node.typename === 'Or') {
      const stopsAt = node.typename === 'Or';
      return (frame) => {
        const value = left(frame);
        return step(isTrue, value) === stopsAt ? value : right(frame);
      };
    }
    const operate = BINARY[node.typename];
    return (frame) => {
      const [a, b] = [left(frame), right(frame)];
      const result = operate(untraced(a), untraced(b));
      const made = node.typename === 'Add' ? traceSum(result, a, b) : madeOf(result, [a, b]);
      if (!(originOf(made) & SECRET) || !['Add', 'Concat', 'Mod'].includes(node.typename)) return made;
      const { secrets } = frame.surroundings.environment;
      return showComposed(made, [a, b], ([first = '', second = '']) => operate(first, second), secrets);
    };
  }
}
