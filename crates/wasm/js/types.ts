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

export interface Labeller {
  /** The back end that runs now. */
  readonly backend: BackendName;
  /** The model's name and checksum, such as "chest-1a2b3c4d". */
  readonly version: string;
  readonly ontology: Ontology;
  /** Gives one report for each text, in the same order. */
  label(texts: readonly string[], options?: LabelOptions): Promise<Report[]>;
  /** Ends the workers. Calls that are under way reject. */
  close(): void;
}
