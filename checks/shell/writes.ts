// Which files a shell line changes, as far as its words say.
import type { ShellTable } from '../../table/shell-schema.ts';
import { argumentsOf, entriesFor } from './arguments.ts';
import { type Command, commandsIn } from './commands.ts';
import { moved } from './state.ts';
import { literal, type Word } from './words.ts';

const set = (words: string) => new Set(words.split(/\s+/));

const READERS = set(`ls cat head tail nl wc grep egrep rg jq cut tr uniq diff cmp stat file tree du which type pwd date
  basename dirname realpath ps echo printf sleep mkdir cd pushd popd export unset set read exit true false test [ :`);
const GIT_READERS = set(`log diff status show blame grep add commit push fetch branch tag remote config reflog
  rev-parse rev-list merge-base ls-files ls-tree cat-file describe shortlog`);
const GIT_WRITERS = set('checkout switch restore stash apply am merge rebase pull reset revert cherry-pick clean');
/** Git's writers in the forms that leave the files alone. */
const GIT_HARMLESS = /^(stash (list|show|drop)\b|(checkout -[bB]|switch -[cC]) \S+$|apply .*--check|reset .*--soft)/;
const INTERPRETERS = /^(python[\d.]*|node|ruby)$/;
const SCRIPT_WRITES =
  /\b(write_text|write_bytes|(write|append)File(Sync)?|File\.write)\(|\bopen\(.*,\s*(mode=)?['"][wax]/;
const MENDS = /^--(fix|write|apply)\b|[:-]fix$/;
const PATCHED = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm;

/** Stands for files of the tree that the line does not name. */
const TREE = '.';

/** Undefined stands for what may be written, who knows where. */
type Written = (string | undefined)[];

/** `files` are relative to where the line starts, unless it gives them in full. If `unsure`, it may write more. */
export function writesIn(line: string, table: ShellTable): { files: string[]; unsure: boolean } {
  const all = commandsIn(line, table).flatMap((command) => [...(command.outputs ?? []), ...writtenBy(command, table)]);
  const files = all.flatMap((file) => (file && !file.startsWith('/dev/') ? file : []));
  return { files: [...new Set(files)], unsure: all.includes(undefined) };
}

function writtenBy({ program = '', words, folder, stdin = '' }: Command, table: ShellTable): Written {
  const args = words.slice(1);
  const has = (flag: RegExp) => args.some(({ text }) => flag.test(text));
  const paths = (files: Word[]) => files.map((file) => moved(folder, file));
  const script = [stdin, ...args.map(({ text }) => text)].join('\n');

  switch (program) {
    case 'tee':
    case 'rm':
      return paths(operandsOf(args));
    case 'touch':
      return paths(operandsOf(args, /^-[drt]$/));
    case 'mv':
    case 'cp':
      if (has(/^(-t|--target-directory)/)) return [undefined];
      return paths(operandsOf(args).slice(program === 'cp' ? -1 : 0));
    case 'sed':
    case 'perl': {
      if (!has(/^(-[Eranlpsuwz0-9]*i|--in-place)/)) return program === 'sed' ? [] : [undefined];
      const takesScript = program === 'sed' ? /^(-[Ern]*[ef]|--expression|--file)$/ : /^-[anlpw0-9]*[eE]$/;
      return paths(operandsOf(args, takesScript).slice(has(takesScript) || has(/^--(expression|file)=/) ? 0 : 1));
    }
    case 'apply_patch': {
      const files = [...script.matchAll(PATCHED)].map(([, file = '']) => literal(file.trim()));
      return files.length > 0 ? paths(files) : [TREE];
    }
    case 'patch':
      return has(/^--dry-run$/) ? [] : [TREE];
    case 'git': {
      const [verb, ...rest] = operandsOf(args, /^-[Cc]$/);
      if (!verb || GIT_READERS.has(verb.text)) return [];
      if (verb.text === 'rm' || verb.text === 'mv') return args[0] === verb ? paths(rest) : [TREE];
      const call = args.slice(args.indexOf(verb)).map(({ text }) => text);
      if (GIT_HARMLESS.test(call.join(' '))) return [];
      return [GIT_WRITERS.has(verb.text) ? TREE : undefined];
    }
    case 'gh':
      return args[1]?.text === 'checkout' ? [TREE] : [];
    case 'find':
      return has(/^-(delete|fprint)/) ? [undefined] : [];
    case 'sort':
      return has(/^(-o|--output)/) ? [undefined] : [];
    case 'awk':
      return /\bprintf?\b.*>|system\(|inplace/.test(script) ? [undefined] : [];
  }
  if (READERS.has(program)) return [];
  if (entriesFor(words, table.checks).some(([, runner]) => argumentsOf(words, runner)))
    return has(MENDS) ? [undefined] : [];
  return [INTERPRETERS.test(program) && SCRIPT_WRITES.test(script) ? TREE : undefined];
}

/** Without flags, the values of those that take one, and the empty suffix of BSD's `sed -i ''`. */
function operandsOf(args: Word[], takesValue?: RegExp): Word[] {
  const dashes = args.findIndex(({ text }) => text === '--');
  return args.filter(
    ({ text }, at) =>
      (dashes >= 0 && at > dashes) || (text && !text.startsWith('-') && !takesValue?.test(args[at - 1]?.text ?? '')),
  );
}
