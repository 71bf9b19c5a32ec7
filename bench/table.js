/** Prints a row of the benchmarks' table, as table.hpp does. */
export const printRow = (work, value, unit) =>
  console.log(`${work}\t${Math.round(value)} ${unit}\t\t\t`);
