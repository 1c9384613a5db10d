// Edits JSON as text. jsonc-parser's own edits lay out the neighbouring lines afresh, which an uninstall cannot undo.
import { createScanner, type Node, type ParseError, parseTree, printParseErrorCode, stripComments } from 'jsonc-parser';
import { Refusal } from '../base/errors.ts';

export interface Source {
  file: string;
  text: string;
}

export const refuseAt = ({ file, text }: Source, offset: number, cause: string): Refusal =>
  new Refusal(
    `${file}:${text.slice(0, offset).split('\n').length}: ${cause}. Nothing was changed: mend the file and try again.`,
  );

export function treeOf(source: Source): Node {
  const errors: ParseError[] = [];
  // A space in place of the byte order mark keeps the offsets.
  const root = parseTree(source.text.replace(/^\uFEFF/, ' '), errors);
  const [first] = errors;
  if (first) {
    const cause = printParseErrorCode(first.error).replace(/\B[A-Z]/g, ' $&');
    throw refuseAt(source, first.offset, `not valid JSON: ${cause.toLowerCase()}`);
  }
  if (root?.type !== 'object') throw refuseAt(source, root?.offset ?? 0, 'the settings must be a JSON object');
  return root;
}

/** Of two equal keys the last counts, as it does for the clients. */
export const member = (node: Node | undefined, key: string): Node | undefined =>
  node?.type === 'object' ? node.children?.findLast((it) => it.children?.[0]?.value === key)?.children?.[1] : undefined;

/** Adds a last item to an array or, with a key, to an object. */
export function append(text: string, container: Node, value: unknown, key?: string): string {
  const last = container.children?.at(-1);
  const inside = text.slice(container.offset, endOf(container) - 1);
  const at = container.offset + inside.trimEnd().length;
  const { eol, unit } = layoutOf(text);
  const inline = last ? !inside.includes('\n') : Boolean(container.parent) && !text.trim().includes('\n');
  const outer = indentAt(text, container.offset);
  const indent =
    last && text.slice(container.offset, last.offset).includes('\n') ? indentAt(text, last.offset) : outer + unit;

  const label = key === undefined ? '' : `${JSON.stringify(key)}:${inline ? '' : ' '}`;
  const closing = inside.includes('\n') ? '' : eol + outer;
  const item = inline ? label + JSON.stringify(value) : eol + indent + label + laidOut(text, value, indent) + closing;
  const added = splice(text, at, at, item);
  return last ? splice(added, endOf(last), endOf(last), ',') : added;
}

export function replace(text: string, node: Node, value: unknown): string {
  const inline = !text.slice(node.offset, endOf(node)).includes('\n');
  const written = inline ? JSON.stringify(value) : laidOut(text, value, indentAt(text, node.offset));
  return splice(text, node.offset, endOf(node), written);
}

/** Takes out a value with its key and its comma. Comments around it stay. */
export function remove(text: string, node: Node): string {
  const item = itemOf(node);
  const siblings = siblingsOf(node);
  const index = siblings.indexOf(item);
  const [before, after] = [siblings[index - 1], siblings[index + 1]];
  const scanner = createScanner(text, true);
  const commaAfter = (left: Node) => {
    scanner.setPosition(endOf(left));
    scanner.scan();
    return scanner.getTokenOffset();
  };

  const lead = text.slice(0, item.offset);
  const rest = after ? splice(text, commaAfter(item), commaAfter(item) + 1, '') : text;
  const tail = rest.slice(endOf(item));
  // The line break before the item goes only if one follows it: it may be what ends a comment.
  const cut = (/^[ \t]*\r?\n/.test(tail) ? lead.trimEnd() : lead) + tail;
  return before && !after ? splice(cut, commaAfter(before), commaAfter(before) + 1, '') : cut;
}

export function hasComment(text: string, node: Node): boolean {
  const written = text.slice(itemOf(node).offset, endOf(node));
  return stripComments(written) !== written;
}

export const siblingsOf = (node: Node): Node[] => itemOf(node).parent?.children ?? [];

export const layoutOf = (text: string) => ({
  eol: text.includes('\r\n') ? '\r\n' : '\n',
  unit: /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ',
});

export const splice = (text: string, start: number, end: number, put: string): string =>
  text.slice(0, start) + put + text.slice(end);

/** A value with its key, if it has one. */
const itemOf = (node: Node) => (node.parent?.type === 'property' ? node.parent : node);

const endOf = (node: Node) => node.offset + node.length;

const indentAt = (text: string, offset: number) =>
  /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1, offset))?.[0] ?? '';

function laidOut(text: string, value: unknown, indent: string): string {
  const { eol, unit } = layoutOf(text);
  return JSON.stringify(value, null, unit).replaceAll('\n', eol + indent);
}
