// Prints results as Markdown.

const digits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const cell = (value) => (typeof value === "number" ? digits.format(value) : (value ?? "–"));

export const times = (ratio) => `${cell(ratio)}×`;

/** Prints objects as rows, under their keys. */
export function printTable(rows) {
  const columns = [...new Set(rows.flatMap(Object.keys))];
  const body = rows.map((row) => columns.map((column) => cell(row[column])));
  for (const cells of [columns, columns.map(() => "---"), ...body]) console.log(`| ${cells.join(" | ")} |`);
}
