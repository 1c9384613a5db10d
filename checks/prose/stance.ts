// Which lines of a report are verdicts, and which of those stands.
import { type Line, TITLE } from './lines.ts';
import { anyOf, type Verdicts } from './phrases.ts';

export interface Stance {
  line: Line;
  /** Absent when a label is followed by something that the table does not list. */
  verdict?: 'accept' | 'block';
  /** The label, with any words before it. */
  label?: string;
  reason: string;
}

/** What may stand before a label. `CI status` and `previous_status` are about something else. */
const QUALIFIER =
  /^((overall|final|updated|revised|summary|my|review|verification|spec|quality|merge|(phase|task|round) [\d.]+) )*$/;
const PAST = /(?<![a-z])(previous|prior|earlier|original|initial|last|old|expected|example)(?![a-z])/i;
const LAST_WORD = /\b(overall|final|updated|revised)\b/;
/** What can follow a verdict: nothing, or a reason. */
const ENDS = /^($|[.,;:!]| ?[(—–]| --? | (with|before|until|from|for now|as is|as-is)\b)/i;
/** An answer that takes the phrase back, or a count. */
const DENIED = /^: (no|none|false|n\/a|\d+)($|[.,;)])/i;
const CONDITIONAL =
  /^\W*((but|once|if|after|pending|provided|unless|until|subject)\b|with (?!no )[^.]*\b(fix|change))/i;

export function stancesIn(lines: Line[], verdicts: Verdicts): Stance[] {
  const labelled = new RegExp(
    `^((?:[a-z\\d.]+[ _]){0,4}?)(${anyOf(verdicts.labels)})(?: \\([^()]*\\))?(?:$|[:?]+ ?| [-—–] )(.*)`,
    'i',
  );
  const read = reader(verdicts);
  const stances: Stance[] = [];
  let above: string[] = [];
  let past = Infinity;
  for (const line of lines) {
    if (line.level && line.level <= past)
      past = PAST.test(line.text) && !line.text.includes(': ') ? line.level : Infinity;
    if (past < Infinity || line.indent >= 4) continue;
    const [, before = '', key = '', after = ''] = labelled.exec(line.text) ?? [];
    const own = labelsOf(before.toLowerCase().replaceAll('_', ' '), key.toLowerCase());
    const inherited = line.level && line.level < TITLE ? [] : above;
    const [labels, value] = own.length > 0 && (after || line.mark) ? [own, after] : [inherited, line.text];
    const found = labels.length > 0 || standsAlone(line) ? read(labels, value, line.mark) : undefined;
    // `Ready to merge` is a label as well as a verdict.
    const alone = !found && own.length > 0 && standsAlone(line) ? read([], line.text) : undefined;
    if (found || alone || (labels === own && after))
      stances.push({ line, label: labels[0], reason: '', ...(found ?? alone) });
    above = after ? [] : own;
  }
  return stances;
}

function labelsOf(before: string, key: string): string[] {
  const ours = key === 'verdict' ? !PAST.test(before) : key && QUALIFIER.test(before);
  return ours ? [before + key, key] : [];
}

/** With no label, a heading more often names a section, and a list's item an option. */
function standsAlone({ text, item, level = TITLE, mark }: Line): boolean {
  if (mark) return true;
  return !item && !text.endsWith(':') && (level === TITLE || text === text.toUpperCase());
}

function reader({ accept, block }: Verdicts) {
  const phrases = [...accept, ...block]
    .toSorted((a, b) => b.length - a.length)
    .map((phrase) => ({
      verdict: block.includes(phrase) ? ('block' as const) : ('accept' as const),
      pattern: new RegExp(`^${anyOf([phrase])}`, /^[A-Z _]+$/.test(phrase) ? '' : 'i'),
    }));
  const values = anyOf([...accept, ...block].map((phrase) => phrase.replace(/.*: /, '')));
  const menu = new RegExp(`^[^.|]{0,30}(\\||/| or) ?(${values})(?![a-z])|^, (${values})(,| or |$)`, 'i');

  return (labels: string[], value: string, mark = ''): Pick<Stance, 'verdict' | 'reason'> | undefined => {
    // `gaps_found → passed` tells of a change.
    const now = value.replace(/^[\w ]{1,30} (→|->) /, '');
    const forms = [now, `${mark} ${now}`];
    const texts = [...labels.flatMap((label) => [now, mark].map((it) => `${label}: ${it}`)), ...forms];
    for (const { verdict, pattern } of phrases) {
      const rest = texts.find((text) => pattern.test(text))?.replace(pattern, '');
      if (rest === undefined || !ENDS.test(rest)) continue;
      if (DENIED.test(rest) || menu.test(rest) || (verdict === 'accept' && CONDITIONAL.test(rest))) return undefined;
      return { verdict, reason: rest.replace(/^[\s.,;:!—–-]+/, '') };
    }
    return undefined;
  };
}

/** A block outweighs an accept, unless a later line is given as the last word. */
export function standing(stances: Stance[]): Stance | undefined {
  const last = stances.findLastIndex(({ label = '', verdict }) => verdict && LAST_WORD.test(label));
  const current = stances.slice(Math.max(last, 0));
  const accept = current.find(({ verdict }) => verdict === 'accept');
  // A report may give each of its parts a status, and those that passed do not speak for the rest.
  const mixed = current.some(({ label, verdict }) => !verdict && label === accept?.label);
  return current.findLast(({ verdict }) => verdict === 'block') ?? (mixed ? undefined : accept);
}
