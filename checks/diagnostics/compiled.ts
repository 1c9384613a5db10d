// The tools of Go, Rust, C, Java and .NET.
import { AT, AT_COLUMN, MESSAGE, path, RTK_FILES, re, rule, type Tool } from './rule.ts';

const GO = path('go');
const GO_FORMATTERS = 'gofmt|gofumpt|goimports|gci|golines';
/** Those that are known by name where a line is otherwise too plain to tell. */
const GO_LINTERS = `${GO_FORMATTERS}|errcheck|govet|staticcheck|unused|ineffassign|revive|gosec|gocritic|lll|dupl|funlen|godox`;
const GO_ERRORS = {
  syntax: /^(syntax error: |expected .*, found |missing ',' )/,
  usage: /: (dial tcp|permission denied|operation not permitted|read-only file system)|module lookup disabled/,
  stops: /^syntax |missing go\.sum entry|no required module provides|is not in (std|GOROOT)/,
};

export const golangci = (): Tool => ({
  tool: 'golangci',
  ...GO_ERRORS,
  formatting: new RegExp(`^(${GO_FORMATTERS}) `),
  rules: [
    // `typecheck` hands on what the compiler said, under this line. No linter runs on such code.
    rule('stopped', re`(?:${GO}:\d+|-): (?:: )?# \S`),
    rule('finding', re`${GO}${AT}: ${MESSAGE} \(typecheck\)$`, { stops: true }),
    // The compiler ends some messages with a word in brackets too.
    rule('finding', re`${GO}${AT_COLUMN}: ${MESSAGE} \((?!value|variable|constant|type)(?<code>[a-z][a-z\d_]{2,})\)$`),
    rule('finding', re`${GO}${AT}: ${MESSAGE} \((?<code>${GO_LINTERS})\)$`),
    rule('finding', re`${GO}${AT_COLUMN}: (?!too many errors)${MESSAGE}`, {
      follows: true,
      after: re`\t[^^]*$|\S+\.go:\d|-: `,
    }),
    rule('summary', re`(?<count>\d+) issues:$|0 issues\.$`),
    rule('tally', re`\* (?<code>\w+): (?<times>\d+)$`, { follows: true }),
    rule('tally', re`\* (?<code>${GO_LINTERS}|typecheck): (?<times>\d+)$`),
    // It says "0 issues." after these too.
    rule('usage', re`level=error msg="(?:\[linters_context\] typechecking error|Running error|Timeout exceeded)`),
    // rtk
    rule('summary', re`(?:✓ )?golangci-lint: (?:No issues found|(?<count>\d+) issues in \d+ files)`),
    rule('stopped', re` {4}typecheck \(\d+\)$`, { follows: true }),
    ...RTK_FILES,
  ],
});

export const go = (): Tool => ({
  tool: 'go',
  ...GO_ERRORS,
  rules: [
    rule('heading', re`# \S+(?: \[\S+\])?$`, { next: re`(?:vet: )?${GO}:\d` }),
    rule('stopped', re`${GO}${AT}: too many errors`),
    // vet gives up at a package's first type error.
    rule('finding', re`vet(?:\.exe)?: ${GO}${AT_COLUMN}: ${MESSAGE}`, { stops: true }),
    rule('finding', re`${GO}${AT_COLUMN}: ${MESSAGE}`),
    // rtk
    rule('summary', re`(?:✓ )?Go (?:build|vet): (?:Success|No issues found|(?<count>\d+) (?:errors|issues))$`),
    rule('finding', re`\d+\. (?:vet: )?${GO}${AT_COLUMN}: ${MESSAGE}`, { follows: true }),
  ],
});

const RS = path('rs');
const RUSTC = String.raw`(?<level>error|warning)(?:\[(?<code>E\d+)\])?: ${MESSAGE}`;
const ARROW = re` *--> ${RS}${AT_COLUMN}$`;

export const rust = (): Tool => ({
  tool: 'rust',
  // The short format adds the label that the long one draws under the code.
  aside: /: (?!`).*/,
  // Syntax errors, and imports that it cannot resolve.
  stops: /^(E0432|E0583) |^ (expected |unexpected |unknown start of token|.*(unclosed|closing) delimiter)/,
  rules: [
    rule('summary', re`error: could not compile (?<unit>\S+)(?: \(.*\))? due to (?<count>\d+) previous error`),
    rule('summary', re`error: aborting due to (?<count>\d+) previous error`),
    rule(
      'failed',
      re`error: (?:could not compile |aborting due to )|warning: build failed, |For more information about (?:this|an) error, try .rustc`,
    ),
    rule('stopped', re`error: (?:failed to run custom build|linking with )`),
    rule('minor', re`warning: \S+ \(.*\) generated \d+ warning|warning: \d+ warnings? emitted|Diff in \S+\.rs`),
    rule('finding', re`error\[(?<code>E\d+)\]: ${MESSAGE}`, { next: ARROW, optional: true, summed: true }),
    // With neither a code nor a place in a source file, it may be any program's error.
    rule('finding', re`${RUSTC}`, { next: ARROW, summed: true }),
    rule('finding', re`${RS}${AT_COLUMN}: ${RUSTC}`, { summed: true }),
    rule('summary', re` *Finished \S+ (?:profile )?\[.*\] target\(s\) in `),
    rule('heading', re` +(?:Compiling|Checking) \S+ v\d`, { summed: true }),
    // rtk
    rule('summary', re`cargo (?:build|check|clippy): (?<count>\d+) errors, (?<warnings>\d+) warnings`, { leads: true }),
    rule('summary', re`(?:✓ )?cargo (?:(?:build|check) \(\d+ crates compiled\)|clippy: No issues found)`),
    rule('heading', re` {2}(?:(?<code>E\d{4})|${MESSAGE}) \(\d+x\)$`, { follows: true }),
    rule('finding', re` {4}${RS}${AT_COLUMN}$`, { follows: true, under: true, ungraded: true }),
  ],
});

const C = `${path('[ch](?:pp|xx|c|h|\\+\\+)?|cuh?|mm?|in[cl]|[it]pp|tcc')}${AT_COLUMN}`;

export const gcc = (): Tool => ({
  tool: 'gcc',
  rules: [
    // Each needs a column, as test frameworks print `file:line: error:` for an assertion.
    rule('finding', re`${C}: error: ${MESSAGE} \[-Werror(?:=|,-W)(?<code>[\w+-]+)=?\]$`),
    rule('finding', re`${C}: fatal error: ${MESSAGE}`, { stops: true }),
    rule('finding', re`${C}: (?<level>error|warning): ${MESSAGE}`),
    // The linker names the source file only for some builds, so the symbol alone is the finding.
    rule('finding', re`(?:\S*ld(?:\.\w+)?: )?[^\s:]+:(?:\d+|\d*:?\(\S+\)): (?<message>undefined reference to .*)`),
    rule('finding', re`\S*lld: error: (?<message>undefined symbol: .*)`),
    rule('stopped', re`compilation terminated|fatal error: too many errors emitted`),
    rule('failed', re`collect2: error: ld returned|clang\S*: error: linker command failed`),
    rule('summary', re`(?:(?<warnings>\d+) warnings? and )?(?<count>\d+) errors? generated\.$`),
  ],
});

const JAVA = path('java');
/** "cannot find symbol" names the symbol some lines later, unless the next error comes first. */
const SYMBOL = {
  next: re`(?:\[ERROR\])? +symbol: +(?<more>.*)|.*\.java:`,
  within: 3,
  optional: true,
};

export const javac = (): Tool => ({
  tool: 'javac',
  // Maven names each type with its package.
  aside: /(?<![\w.])(?:[a-z]\w*\.)+(?=[A-Z])/g,
  stops: /^ (.* expected$|illegal start of|reached end of file|unclosed |not a statement)/,
  rules: [
    rule('finding', re` *${JAVA}${AT}: (?<level>error|warning): ${MESSAGE}`, SYMBOL),
    rule('finding', re`\[(?<level>ERROR|WARNING)\] ${JAVA}:\[(?<at>\d+(?:,\d+)?)\] (?:error: )?${MESSAGE}`, SYMBOL),
    rule('strict', re`error: warnings found and -Werror specified`),
    rule('summary', re`(?<count>\d+) errors?$`, { follows: true }),
    rule('summary', re`\[INFO\] (?<count>\d+) errors?$|\[INFO\] BUILD SUCCESS$|BUILD SUCCESSFUL in `),
    rule('stopped', re`only showing the first \d+ errors`),
    rule(
      'failed',
      re`\[ERROR\] (?:COMPILATION ERROR|Failed to execute goal .*Compilation failure)|> Compilation failed; see`,
    ),
  ],
});

const MSBUILD = String.raw`\s*(?:\d+>)?${path('cs|fs|vb|razor|cshtml|xaml')}\((?<at>[\d,]+)\): (?<level>error|warning) (?<code>[A-Za-z]+\d+): `;

export const dotnet = (): Tool => ({
  tool: 'dotnet',
  formatting: /^IDE0055 /,
  stops: /^CS1(00[1-3]|02[26]|51[349]|525) /,
  aside: / \[[^[]+proj(::[^[]+)?\]$/,
  rules: [
    rule('finding', re`${MSBUILD}${MESSAGE}`),
    rule('finding', re`CSC : error (?<code>CS\d+): ${MESSAGE}`),
    rule('usage', re`[^:]+(?::[^:]+)?: error (?:MSB|NU|NETSDK)\d+: `),
    rule('summary', re` +(?<count>\d+) Error\(s\)$|Build succeeded(?:\.$| in | with )`),
    rule('summary', re`Build failed with (?<count>\d+) error\(s\)`),
    rule('failed', re`Build FAILED\.$`),
  ],
});
