// Puts Rungs' entries into the `hooks` section that the clients share, and takes them out again.

import { getNodeValue, type Node } from 'jsonc-parser';
import type { ClientSettings, Entry, Host, Listed } from '../clients/settings.ts';
import {
  append,
  hasComment,
  layoutOf,
  member,
  refuseAt,
  remove,
  replace,
  type Source,
  siblingsOf,
  treeOf,
} from './json.ts';

export interface Target {
  file: string;
  client: ClientSettings;
  host: Host;
}

interface Handler {
  event: string;
  group: Node;
  node: Node;
  line: string;
  position: string;
  /** Set only for one of Rungs'. */
  moment?: string;
}

/** New entries go last and old ones are brought up to date where they stand, since Codex trusts by position. */
export function withEntries(target: Target, original: string): string {
  const { entries } = target.client;
  const start = original.trim() ? original : `${original}{}${layoutOf(original).eol}`;
  const text = entries.reduce((edited, entry) => withEntry(target, edited, entry), start);
  return without(target, text, (handler, all) => !entries.some((entry) => placeOf(entry, entries, all) === handler));
}

export const withoutEntries = (target: Target, text: string): string =>
  text.trim() ? without(target, text, () => true) : text;

export const hooksIn = (target: Target, text: string): Listed[] =>
  (text.trim() ? handlersIn(target, text) : []).map(({ event, line, moment, group, node }) => ({
    ...{ event, line, moment, file: target.file },
    matcher: member(group, 'matcher')?.value,
    command: String(member(node, 'command')?.value),
    args: member(node, 'args') && itemsOf(member(node, 'args')).map(({ value }) => String(value)),
  }));

/** The same entries, as the `hooks` section of a plugin. */
export function pluginSection({ entries, plugin }: ClientSettings): Record<string, object[]> {
  const section: Record<string, object[]> = {};
  for (const { event, matcher, moment, timeout } of entries) {
    section[event] = [
      ...(section[event] ?? []),
      { matcher, hooks: [{ type: 'command', ...plugin.run(moment), timeout }] },
    ];
  }
  return section;
}

/** The commands of other people's hooks that stand elsewhere after a change. */
export function movedHooks(target: Target, before: string, after: string): string[] {
  const others = (text: string) => (text.trim() ? handlersIn(target, text).filter(({ moment }) => !moment) : []);
  const now = others(after);
  return others(before).flatMap(({ line, position }, index) => (now[index]?.position === position ? [] : [line]));
}

function withEntry(target: Target, text: string, entry: Entry): string {
  const { event, matcher, moment, timeout } = entry;
  const handler = { type: 'command', ...target.client.run(target.host, moment), timeout };
  const group = { matcher, hooks: [handler] };

  const old = placeOf(entry, target.client.entries, handlersIn(target, text));
  if (old) {
    // A group that also holds someone else's hook keeps its matcher.
    const [node, value] = siblingsOf(old.node).length === 1 ? [old.group, group] : [old.node, handler];
    return canonical(getNodeValue(node)) === canonical(value) ? text : replace(text, node, value);
  }

  const source = { file: target.file, text };
  const root = treeOf(source);
  const hooks = typed(source, root, 'hooks', 'object');
  if (!hooks) return append(text, root, { [event]: [group] }, 'hooks');
  const groups = typed(source, hooks, event, 'array');
  return groups ? append(text, groups, group) : append(text, hooks, [group], event);
}

/** Refuses a section of the wrong type, before any edit has moved its line. */
export function checkShape({ file, client }: Target, text: string): void {
  if (!text.trim()) return;
  const source = { file, text };
  const hooks = typed(source, treeOf(source), 'hooks', 'object');
  for (const { event } of client.entries) typed(source, hooks, event, 'array');
}

function typed(source: Source, parent: Node | undefined, key: string, type: 'object' | 'array'): Node | undefined {
  const node = member(parent, key);
  if (node && node.type !== type) throw refuseAt(source, node.offset, `"${key}" must be an ${type}`);
  return node;
}

/** The handler that an earlier install wrote for an entry. */
function placeOf(entry: Entry, entries: Entry[], handlers: Handler[]): Handler | undefined {
  const alike = ({ event, moment }: Entry | Handler) => event === entry.event && moment === entry.moment;
  return handlers.filter(alike)[entries.filter(alike).indexOf(entry)];
}

function without(target: Target, text: string, unwanted: (handler: Handler, all: Handler[]) => boolean): string {
  const all = handlersIn(target, text);
  const found = all.findLast((handler) => handler.moment && unwanted(handler, all));
  if (!found) return text;
  // A group, an event and the section itself go with the last thing in them.
  let outermost = found.node;
  for (const holder of [found.group, found.group.parent, found.group.parent?.parent?.parent]) {
    if (!holder || siblingsOf(outermost).length > 1 || hasComment(text, holder)) break;
    outermost = holder;
  }
  return without(target, remove(text, outermost), unwanted);
}

function handlersIn(target: Target, text: string): Handler[] {
  const events = member(treeOf({ file: target.file, text }), 'hooks');
  return (events?.type === 'object' ? (events.children ?? []) : []).flatMap(({ children: [key, groups] = [] }) =>
    itemsOf(groups).flatMap((group, at) =>
      itemsOf(member(group, 'hooks')).map((node, index) => {
        const line = [member(node, 'command'), ...itemsOf(member(node, 'args'))].map((it) => it?.value).join(' ');
        return {
          event: String(key?.value),
          group,
          node,
          line,
          position: `${at}:${index}`,
          moment: momentOf(target, line),
        };
      }),
    ),
  );
}

/** Entries from another home folder count too, if their path shows that they are Rungs'. */
export function momentOf({ client, host }: Omit<Target, 'file'>, line: string): string | undefined {
  const elsewhere = /rungs.*(?:[/\\]bin[/\\]hook'?|\.cjs"? hook) \w+ (\w+)$/i.exec(line)?.[1];
  const here = client.entries.find(({ moment }) => {
    const { command, args = [] } = client.run(host, moment);
    return line === [command, ...args].join(' ');
  });
  return here?.moment ?? elsewhere;
}

const itemsOf = (node: Node | undefined) => (node?.type === 'array' ? (node.children ?? []) : []);

/** A client may write the file back with the keys in another order. */
const canonical = (value: unknown) => JSON.stringify(value, ['matcher', 'hooks', 'type', 'command', 'args', 'timeout']);
