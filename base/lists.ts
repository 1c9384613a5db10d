/** Puts `item` last, in place of any that `same` matches, and drops the oldest beyond `max`. */
export const keepLatest = <T>(items: T[], item: T, max: number, same: (other: T) => boolean = () => false): T[] => {
  const kept = items.filter((other) => !same(other));
  return kept.push(item) > max ? kept.slice(-max) : kept;
};
