// Model-written reports for the browser tests.

export const CHEST = [
  "FINDINGS:\nThe heart is enlarged. There is a small left pleural effusion. No pneumothorax.\n\nIMPRESSION: Cardiomegaly.",
  "🫁 Café-au-lait marker 😀 noted. Large right pneumothorax. The lungs are otherwise clear.",
  "PORTABLE CHEST\n1. Endotracheal tube in good position.\n2. Possible right basal consolidation.",
  "Heart size is normal. No pleural effusion. Mild left basal atelectasis.\n".repeat(80).trim(),
];

export const SPANISH =
  "Hígado de tamaño normal. Riñón derecho con litiasis de 8 mm en polo inferior. No se observa líquido libre.";

/** A hospital's export, with its own column names. */
export const TABLE = [
  "Accession;Ward;Report text",
  'A1;ICU;"The heart is enlarged. There is a small left pleural effusion."',
  "A2;ED;The lungs are clear. No pleural effusion. No pneumothorax.",
  "A3;ED;There is a large right pleural effusion. Heart size is normal.",
  "A4;Clinic;There is a large left pneumothorax. The heart is normal in size.",
].join("\r\n");

/** Distinct reports, as JSONL. */
export function manyReports(count) {
  const report = (i) => ({ id: `R${i}`, text: `${CHEST[i % 3]}\nThere is a ${i} mm nodule in the left upper zone.` });
  return Array.from({ length: count }, (_, i) => JSON.stringify(report(i))).join("\n");
}
