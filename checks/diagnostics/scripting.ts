// The tools of Python, Elixir and the shell.
import { ANY, AT, AT_COLUMN, MESSAGE, path, RTK_FILES, re, rule, type Tool } from './rule.ts';

const PY = path('pyi?|ipynb');
const RUFF = String.raw`(?<code>[A-Z]{1,5}\d{3,4}|invalid-syntax|SyntaxError):? (?:\[\*\] )?${MESSAGE}`;

export const ruff = (): Tool => ({
  tool: 'ruff',
  // Import order, and pycodestyle's rules for white space and line length.
  formatting: /^(I001|E[123]\d\d|E501|W[235]\d\d) /,
  usage: /^E902 /,
  stops: /^(invalid-syntax|SyntaxError|E999) /,
  rules: [
    rule('finding', re`${PY}(?::cell \d+)?${AT_COLUMN}: ${RUFF}`),
    rule('finding', re`${RUFF}`, { next: re` *--> ${path(ANY)}(?::cell \d+)?${AT_COLUMN}$`, summed: true }),
    rule('summary', re`Found (?<count>\d+) errors?\.$|All checks passed!$`),
    rule('summary', re`Found \d+ errors? \(\d+ fixed, (?<count>\d+) remaining\)\.$`),
    rule('failed', re`\[\*\] \d+ fixable with the |No fixes available \(\d+ hidden fix`),
    rule('minor', re`Would reformat: |unformatted: File would be|\d+ files? would be reformatted`),
    // rtk
    rule('summary', re`(?:✓ )?Ruff: (?:No issues found|(?<count>\d+) issues in \d+ files)`),
    rule('minor', re`Ruff format: \d+ files need formatting`),
    ...RTK_FILES,
  ],
});

const MYPY = String.raw`${PY}(?::(?<at>\d+(?::\d+){0,3}))?: error:`;
const MYPY_CODE = String.raw`\[(?<code>[a-z-]+)\]$`;

export const mypy = (): Tool => ({
  tool: 'mypy',
  stops: /^syntax /,
  rules: [
    rule('finding', re`${MYPY} ${MESSAGE} {2}${MYPY_CODE}`, { summed: true }),
    // A pipe may have cut off the line with its code.
    rule('finding', re`${MYPY}(?: ${MESSAGE})?$`, { summed: true }),
    rule('usage', re`mypy: (?:error: )?can(?:no|')t read file`),
    rule('summary', re`Found (?<count>\d+) errors? in \d+ files? \(errors prevented`, { stops: true }),
    rule('summary', re`Found (?<count>\d+) errors? in \d+ files? \(checked |Success: no issues found`),
  ],
});

const PYRIGHT = String.raw`\s*${PY}${AT_COLUMN} - (?<level>error|warning): `;
const PYRIGHT_CODE = String.raw` \((?<code>report\w+)\)$`;

export const pyright = (): Tool => ({
  tool: 'pyright',
  rules: [
    rule('finding', re`${PYRIGHT}${MESSAGE}${PYRIGHT_CODE}`, { summed: true }),
    rule('finding', re`${PYRIGHT}${MESSAGE}`, {
      next: re` {0,2}\S|.*${PYRIGHT_CODE}`,
      within: 30,
      optional: true,
      summed: true,
    }),
    rule('summary', re`(?<count>\d+) errors?, (?<warnings>\d+) warnings?, \d+ (?:information|note)s?$`),
  ],
});

const EX = path('exs?|heex|eex');
const DIALYZER = String.raw`no_return|call(?:back)?(?:_\w+)?|pattern_match\w*|\w+_(?:contract|range|return|fail)|contract_\w+|unknown_(?:function|type)|unused_fun|exact_\w+`;

export const elixir = (): Tool => ({
  tool: 'elixir',
  formatting:
    /^ (Line is too long|There should be no (trailing|more than \d+ consecutive)|The alias \S+ is not alphab)/,
  rules: [
    rule('finding', re`\s*(?<level>error|warning): ${MESSAGE}`, { next: re`\s*└─ (?:\(.*\) )?${EX}${AT}`, within: 30 }),
    // Before Elixir 1.15
    rule('finding', re`(?<level>error|warning): ${MESSAGE}`, { next: re` {2}${EX}${AT}(?::|$)` }),
    rule('finding', re`\*\* \((?:Compile|Syntax|TokenMissing)Error\) ${EX}${AT}: ${MESSAGE}`, { stops: true }),
    rule('stopped', re`== Compilation error in file `),
    rule('strict', re`Compilation failed due to warnings`),
    rule('summary', re`Generated \w+ app$`),
    rule('minor', re`\*\* \(Mix\) mix format failed`),
    // Credo
    rule('finding', re`┃ \[[CDFRW]\] \S ${MESSAGE}`, { next: re`┃ +${EX}${AT}`, within: 4, summed: true }),
    rule('summary', re`\d+ mods/funs, found (?<count>.+)\.$`),
    // Dialyzer. A hit of `grep -n` has this shape too, so the code must be one of its own.
    rule('finding', re`${EX}${AT}:(?<code>${DIALYZER})$`, { next: re`${MESSAGE}`, optional: true }),
    rule('summary', re`Total errors: (?<count>\d+), Skipped: (?<less>\d+)`),
    rule('failed', re`done \(warnings were emitted\)`),
  ],
});

const LEVEL = '(?<level>error|warning|info|note|style)';

export const shellcheck = (): Tool => ({
  tool: 'shellcheck',
  stops: /^SC107[23] /,
  rules: [
    rule('heading', re`In (?<file>.+) line \d+:$`, { next: re`\s*\^[-^]* SC\d`, within: 2 }),
    rule('finding', re`\s*\^[-^]* (?<code>SC\d+) \(${LEVEL}\): ${MESSAGE}`, { under: true }),
    rule('finding', re`(?<file>[^\s:]{1,250})${AT_COLUMN}: ${LEVEL}: ${MESSAGE} \[(?<code>SC\d+)\]$`),
  ],
});
