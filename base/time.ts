export const HOUR = 3_600_000;

export function ago(at: string, now: number): string {
  const seconds = Math.max(0, Math.round((now - Date.parse(at)) / 1000));
  return `${seconds < 120 ? `${seconds} s` : seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`} ago`;
}

/** How often the resident process shows the module that it is still at work on a request. */
export const PULSE_MS = 500;
