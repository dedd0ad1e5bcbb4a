import { load, type Report } from "radlabel";

const labeller = await load();
const reports: Report[] = await labeller.label(["Small left pleural effusion."]);
// @ts-expect-error The package's types are found, so a wrong back end does not compile.
export const wrong = () => load({ backend: "abacus" });
console.log(reports.flatMap((report) => report.labels).join());
