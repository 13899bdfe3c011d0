import { step } from '../../controller/suspension.ts';
import { locate } from '../../errors.ts';
import { COMPOSED, traced } from '../../values/origin.ts';
import { MUTATING_METHODS } from '../methods/index.ts';
import { TemplateSyntaxError } from '../syntax/lexer.ts';
import { type Body, constantText, type Node, type Statement, someNode } from '../syntax/tree.ts';
import { compileTarget } from './assignment.ts';
import { compileBlock, compileExtends, compileImport, compileInclude } from './composition.ts';
import { ExpressionCompiler } from './expressions.ts';
import type { Block, Execute, Template } from './frame.ts';
import { compileFor } from './loops.ts';
import { compileMacro, declaredName } from './macros.ts';

/** Turns the statements of one template into closures. */
class StatementCompiler {
  readonly blocks = new Map<string, Block>();
  private readonly expressions: ExpressionCompiler;

  constructor(isCondition: boolean) {
    this.expressions = new ExpressionCompiler((body) => this.body(body), isCondition ? 'condition' : undefined);
  }

  body({ children }: Pick<Body, 'children'>): Execute {
    const steps = children.map((node) => ({ node, run: this.statement(node) }));
    return (frame, output) => {
      for (const { node, run } of steps) {
        try {
          const signal = step(() => run(frame, output));
          if (signal) return signal;
        } catch (error) {
          throw locate(error, frame.positionOf(node));
        }
      }
      return undefined;
    };
  }

  private statement(node: Statement): Execute {
    const { compile, compileBody } = this.expressions;
    switch (node.typename) {
      case 'NodeList':
        return this.body(node);
      case 'Output':
        return this.output(node);
      case 'If':
        return this.branch(node);
      case 'For':
        return compileFor(node, this.expressions);
      case 'Set': {
        const [assign, value] = [compileTarget(node.target), compile(node.value)];
        return (frame) => void assign(frame, value(frame));
      }
      case 'With':
        return this.scope(node);
      case 'Do': {
        const value = compile(node.value);
        return (frame) => void value(frame);
      }
      case 'LoopControl':
        return () => node.action;
      case 'Macro': {
        const name = declaredName(node.name);
        const macro = compileMacro(name, node, compile, compileBody);
        return (frame) => void frame.locals.set(name, macro(frame));
      }
      case 'Block':
        if (this.blocks.has(node.name)) throw new TemplateSyntaxError(`block '${node.name}' is defined twice`, node);
        this.blocks.set(node.name, { run: this.body(node.body), required: node.required });
        return compileBlock(node);
      case 'Extends':
        return compileExtends(compile(node.template));
      case 'Include':
        return compileInclude(node, compile(node.template));
      default:
        return compileImport(node, compile(node.template));
    }
  }

  private output({ children: [piece] }: Node<'Output'>): Execute {
    if (piece.typename === 'TemplateData') {
      const text = traced(piece.value, COMPOSED);
      return (_, output) => void (output.muted || output.write(text));
    }
    const value = this.expressions.compile(piece);
    return (frame, output) => void (output.muted || output.writeValue(value(frame)));
  }

  private branch(node: Node<'If'>): Execute {
    const condition = this.expressions.compileTest(node.cond);
    const chosen = this.body(node.body);
    // As a body of its own, an `elif` reports errors at its own line.
    const rest = node.else_?.typename === 'If' ? { children: [node.else_] } : node.else_;
    const otherwise = rest && this.body(rest);
    return (frame, output) => (condition(frame) ? chosen(frame, output) : otherwise?.(frame, output));
  }

  private scope(node: Node<'With'>): Execute {
    const bindings = node.bindings.map(
      ({ key, value }) => [compileTarget(key), this.expressions.compile(value)] as const,
    );
    const body = this.body(node.body);
    return (outer, output) => {
      const frame = step(() => {
        const frame = outer.child();
        for (const [assign, value] of bindings) assign(frame, value(outer));
        return frame;
      });
      return body(frame, output);
    };
  }
}

/** Errs on the side of yes: what another template does is not known until it is loaded. */
function mayMutate(node: Node): boolean {
  if (['Include', 'Import', 'FromImport', 'Extends'].includes(node.typename)) return true;
  if (node.typename === 'FunCall' && node.name.typename === 'LookupVal')
    return constantText(node.name.val) === undefined;
  return MUTATING_METHODS.has(constantText(node) ?? '');
}

export function compileTree(tree: Body, isCondition = false): Template {
  const compiler = new StatementCompiler(isCondition);
  return { run: compiler.body(tree), blocks: compiler.blocks, mayMutate: someNode(tree, mayMutate) };
}
