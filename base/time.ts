export const HOUR = 3_600_000;

export function ago(at: string, now: number): string {
  const seconds = Math.max(0, Math.round((now - Date.parse(at)) / 1000));
  return `${seconds < 120 ? `${seconds} s` : seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`} ago`;
}

/** How often the resident process shows the module that it is still at work on a request. */
export const PULSE_MS = 500;

/** By this machine's clock, as 2027-01-31 14:05. */
export function localTime(time: number | string): string {
  const date = new Date(time);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace('T', ' ');
}

export const localDay = (time: number | string): string => localTime(time).slice(0, 10);

/** The Monday that began the week. */
export function weekOf(time: number): string {
  const date = new Date(time);
  return localDay(date.setDate(date.getDate() - ((date.getDay() + 6) % 7)));
}
