// What compilers, type checkers and linters say is wrong.
import { Reading } from './reading.ts';
import type { Tool } from './rule.ts';
import { hitsIn } from './scan.ts';

export interface Diagnostic {
  /** As the tool printed it, without a line number. Absent if the output was cut before it. */
  file?: string;
  /** Such as `TS2322`, `no-unused-vars` or `E0425`, if the tool has codes. */
  code?: string;
  message: string;
  /** For a briefing: its first lines as printed, with the line number. */
  detail?: string;
}

export interface Diagnosis {
  tool: string;
  /** Errors only. Formatting and warnings are no findings. */
  errors: Diagnostic[];
  /** How many errors it says there are, if it says. With 0 it has run to its end and is content. */
  count?: number;
  /** It complains of formatting or warnings, which may be all that it failed for. */
  minor?: boolean;
  /** It stopped early, or the output is cut, so an error that is not listed may still be there. */
  incomplete?: boolean;
}

/** One for each tool whose output is among the lines. */
export function readDiagnostics(lines: string[]): Diagnosis[] {
  const readings = new Map<Tool, Reading>();
  for (const hit of hitsIn(lines)) {
    const reading = readings.get(hit.tool) ?? new Reading(hit.tool, lines);
    readings.set(hit.tool, reading);
    reading.add(hit);
  }
  return [...readings.values()].flatMap((reading) => reading.diagnosis() ?? []);
}
