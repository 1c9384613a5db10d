// What a report that blocks says is wrong.
import { wordsOf } from '../../base/text.ts';
import { type Cited, cited } from './citations.ts';
import type { Line } from './lines.ts';
import { anyOf, type Verdicts } from './phrases.ts';
import type { Stance } from './stance.ts';

/** Says what the reviewer did, where the report is, or that something is now right. */
const NO_FAULT =
  /^(I (have )?)?((re-?)?review(ed|ing)?|code review|checked|read|ran|inspected)\b|\b(report|review|details|gaps)( \w+){0,2} (saved|written|recorded) (at|to|in)\b|\b(VERIFICATION|REVIEW)\.md\b|^none\b/i;
const MENDED = /(?<!NOT |PARTIALLY )\b(ADDRESSED|RESOLVED|FIXED|VERIFIED|DONE)\b/;
const FIELD = /^[\w ]{1,20}: /;
const SENTENCE_END = /(?<=[.!?])(?<!\b(?:e\.g|i\.e|vs)\.) /;
const MAX_PASSAGE = 1000;
/** With fewer words than this beside its path, a line only says where. */
const MIN_WORDS = 3;

export function findingsIn(lines: Line[], stances: Stance[], { asides }: Verdicts): Cited[] {
  const said = new Map(stances.filter(({ verdict }) => verdict).map((it) => [it.line, it]));
  const reasons = lines.map((line) => {
    const stance = said.get(line);
    return stance ? { ...line, text: stance.verdict === 'block' ? stance.reason : '', mark: undefined } : line;
  });
  const passages = passagesOf(withoutAsides(reasons, asides)).filter(({ text }) => text && !NO_FAULT.test(text));
  const findings = passages.flatMap((_, at) => findingsAt(passages, at));
  if (findings.length > 0) return findings;
  const body = passages.filter(({ level }) => !level);
  const items = body.filter(({ item }) => item);
  const summary = (items.length > 0 ? items : body).map(({ text }) => text.replace(/^reason(ing)?: /i, '')).join(' ');
  return summary ? [{ summary: cited(summary.slice(0, MAX_PASSAGE)).summary }] : [];
}

function findingsAt(passages: Line[], at: number): Cited[] {
  const { text: whole = '', item } = passages[at] ?? {};
  return (item ? [whole] : whole.split(SENTENCE_END)).flatMap((text) => {
    const { file, summary } = cited(text);
    if (!file || NO_FAULT.test(text)) return [];
    if (wordsBeside(summary, file) >= MIN_WORDS) return [{ file, summary }];
    // A path with no line and no label is one of a list of files.
    if (item && summary === text && !FIELD.test(text) && (passages[at + 1]?.indent ?? 0) <= (passages[at]?.indent ?? 0))
      return [];
    const context = text === whole ? around(passages, at).map((it) => it.text) : [whole];
    const wider = context.map((it) => cited(it).summary).join(' ');
    return wordsBeside(wider, file) > 0 ? [{ file, summary: wider }] : [];
  });
}

const wordsBeside = (summary: string, file: string) => wordsOf(summary.replace(file, '').replace(FIELD, '')).length;

/** A line that only says where, with the title above it and the explanation below. */
function around(passages: Line[], at: number): Line[] {
  const [above, own, below] = [passages[at - 1], passages[at], passages[at + 1]];
  const titles = above && own && !own.level && (above.level || above.indent < own.indent);
  const explains = below && own && !below.level && (!own.item || below.indent > own.indent || FIELD.test(below.text));
  return [titles && above, own, explains && below].flatMap((it) => it || []);
}

/** Leaves out praise and what is minor, each with all that is under it. */
function withoutAsides(lines: Line[], asides: string[]): Line[] {
  const aside = new RegExp(
    `^[\\W\\d]{0,8}(${anyOf(asides)})( (issues?|findings?|notes?|observations?|points?|priority|severity|items?|review|required|\\d+))?($|[:\\])]| ?[(/—–&]| - | and )`,
    'i',
  );
  let section: number | undefined;
  let item: number | undefined;
  return lines.filter(({ text, level, indent, mark }) => {
    const harmless = aside.test(text) || MENDED.test(text) || mark === '✅';
    if (level && level <= (section ?? level)) section = harmless ? level : undefined;
    if (item !== undefined && indent > item) return false;
    item = harmless ? indent : undefined;
    return section === undefined && item === undefined;
  });
}

/** Joins the lines of a wrapped paragraph or item. */
function passagesOf(lines: Line[]): Line[] {
  const passages: Line[] = [];
  for (const line of lines) {
    const last = passages.at(-1);
    const wraps = last && !line.opens && !line.item && !line.level && !FIELD.test(line.text);
    if (wraps && last.text && last.text.length < MAX_PASSAGE) last.text += ` ${line.text}`;
    else passages.push({ ...line });
  }
  return passages;
}
