/** Lines whose columns are aligned: to the right for figures, and else to the left. */
export function tableLines(rows: readonly string[][], isFigure: (column: number) => boolean): string[] {
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0),
  );
  const pad = (cell: string, column: number): string => {
    if (isFigure(column)) return cell.padStart(widths[column] ?? 0);
    return column === widths.length - 1 ? cell : cell.padEnd(widths[column] ?? 0);
  };
  return rows.map((row) => row.map(pad).join("  "));
}
