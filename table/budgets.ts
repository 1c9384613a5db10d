import { BUDGETS } from './names.ts';
import type { Table } from './schema.ts';

export const hasBudgets = ({ limits }: Table): boolean => BUDGETS.some((limit) => limits[limit] !== undefined);
