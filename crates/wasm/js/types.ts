export type Status = "present" | "uncertain" | "absent";

export interface Finding {
  name: string;
  status: Status;
  /** How likely the model thinks that the name and status are right, from 0 to 1. */
  score: number;
}

/** A run of words that says one thing. `report.text.slice(start, end)` is its text. */
export interface Segment {
  start: number;
  end: number;
  text: string;
  labels: string[];
  findings: Finding[];
  side?: "left" | "right" | "bilateral";
  size?: "small" | "moderate" | "large";
  change?: "new" | "worse" | "better" | "same" | "resolved";
}

/** Entities of different types may nest. `report.text.slice(start, end)` is the text of one. */
export interface Entity {
  start: number;
  end: number;
  type: string;
  text: string;
}

export interface Report {
  /** The report's place among the texts given, counted from 1. */
  id: string;
  text: string;
  labels: string[];
  findings: Finding[];
  /** Given by a model of findings, such as "chest". */
  segments?: Segment[];
  /** Given by a model of entities, such as "es-entities". */
  entities?: Entity[];
  /** Set when the text is not what the model reads, such as "spanish" or "other_text". Nothing is labelled then. */
  out_of_scope?: string;
}

export interface Term {
  name: string;
  /** The name for people. */
  title: string;
  covers: string;
}

export interface FindingTerm extends Term {
  /** The label that this finding counts towards, where that is not its own name. */
  label?: string;
  urgency: "routine" | "urgent" | "critical";
  chexpert?: string;
}

export interface Ontology {
  name: string;
  findings: FindingTerm[];
  notes: Term[];
  entities: Term[];
  out_of_scope: string[];
}

export type BackendName = "cpu" | "webgpu";

export interface LoadOptions {
  /** Where the encoder runs. The default is "auto". */
  backend?: BackendName | "auto";
  /** How many workers label at once. By default a batch gets one for each core, up to four. */
  workers?: number;
  /** A shipped model, or a `.gguf` from `radlabel train` as a URL, a path in Node, or bytes. The default is "chest". */
  model?: "chest" | "es-entities" | (string & {}) | URL | Blob | ArrayBuffer | Uint8Array;
}

export interface LabelOptions {
  /** Stops the call, which then rejects with the signal's reason. */
  signal?: AbortSignal;
  /** Called as the work goes on, with how many of the distinct texts are done. */
  onProgress?: (done: number, total: number) => void;
}

export type Urgency = FindingTerm["urgency"];

export type DiscrepancyKind =
  "false_finding" | "missed_finding" | "wrong_side" | "wrong_size" | "wrong_certainty" | "wrong_change";

/** One report's part in a discrepancy. */
export interface Statement {
  /** A status, or the value of the attribute in question; null if the finding is not mentioned. */
  says: string | null;
  segments: Pick<Segment, "start" | "end" | "text">[];
}

export interface Discrepancy {
  kind: DiscrepancyKind;
  finding: string;
  /** Other findings that the same words got wrong. */
  also?: string[];
  side?: Segment["side"];
  urgency: Urgency;
  /** Whether the finding is urgent or critical. */
  major: boolean;
  sentence: string;
  draft: Statement;
  final: Statement;
}

export interface Comparison {
  /** The pair's place among those given, counted from 1. */
  id: string;
  /** The most urgent first. */
  discrepancies: Discrepancy[];
  /** Set when a text is empty or out of scope. To have no discrepancy then means nothing. */
  not_compared?: string;
}

export interface CompareOptions extends LabelOptions {
  /** Replaces the ontology's urgency of some findings. */
  urgency?: Record<string, Urgency>;
}

export interface ScoreOptions extends CompareOptions {
  /** How an uncertain finding counts in F1. The default is "positive". */
  uncertain?: "positive" | "negative";
  /** Bootstrap resamples for the intervals and the test. The default is 1000. */
  resamples?: number;
}

export interface Estimate {
  value: number;
  /** The middle 95% over the resamples, if there were any. */
  interval: [number, number] | null;
  /** Of a difference: the two-sided p-value of a paired bootstrap. */
  p?: number;
}

/** A kind, or "major", is its mean count in a report. A score with nothing to count is missing. */
export type Estimates = Partial<
  Record<`${"micro" | "macro"}_f1_${"labels" | "14" | "5"}` | "report_score" | DiscrepancyKind | "major", Estimate>
>;

export interface ReportScore {
  /** Agreed findings over agreed findings and discrepancies, from 0 to 1. */
  score: number;
  discrepancies: Discrepancy[];
  /** Why the generated report counts as saying nothing. */
  unread?: string;
}

export interface SystemScores {
  name: string;
  scores: Estimates;
  discrepancies: Record<DiscrepancyKind | "major", number>;
  /** Its scores less those of the first system. */
  difference?: Estimates;
  /** How many of its reports were empty or out of scope. */
  unread: number;
  /** One for each reference; null where that is empty or out of scope. */
  reports: (ReportScore | null)[];
}

export interface Scores {
  model: string;
  uncertain: "positive" | "negative";
  /** How many references were scored, and how many were not. */
  reports: number;
  left_out: number;
  resamples: number;
  systems: SystemScores[];
}

export interface Labeller {
  /** The back end that runs now. */
  readonly backend: BackendName;
  /** The model's name and checksum, such as "chest-1a2b3c4d". */
  readonly version: string;
  readonly ontology: Ontology;
  /** Gives one report for each text, in the same order. */
  label(texts: readonly string[], options?: LabelOptions): Promise<Report[]>;
  /** Compares each draft with the final report at the same index. */
  compare(drafts: readonly string[], finals: readonly string[], options?: CompareOptions): Promise<Comparison[]>;
  /** Scores one system's reports, or those of several by name. Later systems are tested against the first. */
  score(
    references: readonly string[],
    generated: readonly string[] | Record<string, readonly string[]>,
    options?: ScoreOptions,
  ): Promise<Scores>;
  /** Ends the workers. Calls that are under way reject. */
  close(): void;
}
