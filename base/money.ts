/** Without the dust that adding binary fractions leaves. */
export const exactly = (usd: number): number => Number(usd.toFixed(8));

export const dollars = (usd: number): string => `$${usd.toFixed(usd > 0 && usd < 0.01 ? 4 : 2)}`;
