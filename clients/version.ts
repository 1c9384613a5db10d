/** False unless the version is known. A build from source calls itself 0.0.0. */
export function isBefore(version: string | undefined, other: string): boolean {
  const [own = [], theirs = []] = [version, other].map((it) => it?.match(/\d+/g)?.slice(0, 3).map(Number));
  const differences = own.map((part, at) => part - (theirs[at] ?? 0));
  return own.some(Boolean) && (differences.find(Boolean) ?? 0) < 0;
}
