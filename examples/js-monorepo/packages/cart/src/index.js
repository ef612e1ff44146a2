import { formatCents } from "@shop/money";

export function total(lines) {
  return formatCents(lines.reduce((sum, line) => sum + line.cents * line.quantity, 0));
}
