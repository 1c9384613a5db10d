// A command hook sees a Workflow's script, but not its agents. It can hold only a script that names each model outright.
import { resolve } from 'node:path';
import { type AnyNode, type CallExpression, parse } from 'acorn';
import { fullAncestor } from 'acorn-walk';
import { readText } from '../../base/files.ts';
import type { Env } from '../../base/home.ts';
import { type Fields, string } from '../../base/json.ts';
import { tagsIn } from '../../ladder/gate/tags.ts';
import type { Choice } from '../../table/models.ts';
import type { Table } from '../../table/schema.ts';
import type { Passage } from '../client.ts';
import { impliedBy } from './agents.ts';

/** Ways to reach `agent` without naming it. */
const INDIRECT = ['workflow', 'eval', 'Function', 'globalThis'];

const retry = ({ model, effort }: Choice) =>
  `Send the script inline, with { model: '${model}', effort: '${effort}' } written out in every agent() call`;

export function passages(input: Fields, cwd: string, parent: Choice, table: Table, env: Env): Passage[] {
  const path = string(input.scriptPath);
  const script = path ? readText(resolve(cwd, path)) : string(input.script);
  const calls = script === undefined ? undefined : agentCalls(script);
  const common = { parentModel: parent.model, tags: tagsIn(script ?? ''), retry };
  if (!calls)
    return [
      {
        ...common,
        asked: {},
        implied: {},
        unknown: "The models of this Workflow's agents cannot be known before it runs.",
      },
    ];

  const distinct = new Map(calls.map((call) => [JSON.stringify(call), call]));
  return [...distinct.values()].map(({ model, effort, agentType: type = 'workflow-subagent' }) => {
    const asked = { model, effort };
    return { ...common, asked, type, implied: impliedBy({ asked, parent, type, cwd }, table, env) };
  });
}

type Options = Partial<Record<'model' | 'effort' | 'agentType', string>>;

/** Undefined if any call's options are worked out at run time. */
function agentCalls(script: string): Options[] | undefined {
  const calls: (Options | undefined)[] = [];
  try {
    const program = parse(script, { ecmaVersion: 'latest', sourceType: 'module', allowReturnOutsideFunction: true });
    fullAncestor(program, (node: AnyNode, _, ancestors: AnyNode[]) => {
      const above = ancestors.at(-2);
      if (node.type === 'ThisExpression' || (node.type === 'Identifier' && INDIRECT.includes(node.name)))
        calls.push(undefined);
      if (node.type !== 'Identifier' || node.name !== 'agent') return;
      calls.push(above?.type === 'CallExpression' && above.callee === node ? optionsOf(above) : undefined);
    });
  } catch {
    return undefined;
  }
  return calls.every((call) => call !== undefined) ? calls : undefined;
}

function optionsOf({ arguments: [prompt, given] }: CallExpression): Options | undefined {
  if (prompt?.type === 'SpreadElement' || (given && given.type !== 'ObjectExpression')) return undefined;
  const options: Options = {};
  for (const property of given?.properties ?? []) {
    if (property.type !== 'Property' || property.computed) return undefined;
    const { key, value } = property;
    const name = key.type === 'Identifier' ? key.name : key.type === 'Literal' && key.value;
    if (name !== 'model' && name !== 'effort' && name !== 'agentType') continue;
    if (value.type !== 'Literal' || typeof value.value !== 'string') return undefined;
    options[name] = value.value;
  }
  return options;
}
