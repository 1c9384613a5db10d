// In code mode a model calls its tools from JavaScript. The code is read, never run.
import { type AnyNode, parse } from 'acorn';
import { full } from 'acorn-walk';
import { orElse } from '../../base/errors.ts';
import { fields } from '../../base/json.ts';
import type { CellReader } from './thread.ts';

/** The tool calls in a cell, in the order of its text, each with as much of its input as is constant. */
export const callsIn: CellReader = (source) => {
  const calls: ReturnType<CellReader> = [];
  const constants = new Map<string, unknown>();
  const options = { ecmaVersion: 'latest', sourceType: 'module', allowReturnOutsideFunction: true } as const;
  // A cell that does not parse has not run either.
  const program = orElse<AnyNode | undefined>(() => parse(source, options), undefined);
  if (!program) return calls;
  full(program, (node) => {
    if (node.type === 'VariableDeclarator' && node.id.type === 'Identifier')
      constants.set(node.id.name, constantOf(node.init, constants));
    if (node.type !== 'CallExpression' || node.callee.type !== 'MemberExpression') return;
    const { object, property } = node.callee;
    if (object.type === 'Identifier' && object.name === 'tools')
      calls.push({ tool: keyOf(property), input: fields(constantOf(node.arguments[0], constants)) });
  });
  return calls;
};

const keyOf = (node: AnyNode) => (node.type === 'Identifier' ? node.name : String(fields(node).value));

function constantOf(node: AnyNode | null | undefined, constants: Map<string, unknown>): unknown {
  const of = (inner: typeof node) => constantOf(inner, constants);
  const joined = (parts: unknown[]) =>
    parts.every((part) => typeof part === 'string' || typeof part === 'number') ? parts.join('') : undefined;
  switch (node?.type) {
    case 'Literal':
      return node.value;
    case 'Identifier':
      return constants.get(node.name);
    case 'TemplateLiteral':
      return joined(node.quasis.flatMap(({ value, tail }, at) => [value.cooked, tail ? '' : of(node.expressions[at])]));
    case 'BinaryExpression': {
      const left = of(node.left);
      return node.operator === '+' && typeof left === 'string' ? joined([left, of(node.right)]) : undefined;
    }
    case 'ArrayExpression':
      return node.elements.map(of);
    case 'ObjectExpression':
      return Object.fromEntries(
        node.properties.flatMap((it) =>
          it.type === 'Property' ? [[keyOf(it.key), of(it.value)]] : Object.entries(fields(of(it.argument))),
        ),
      );
    default:
      return undefined;
  }
}
