// What the route `prediction` answers.

import type { Assumption, Figure } from "./types";

export interface Cost {
  requests: number;
  cost: Figure;
  ideal: Figure;
}
export interface AccessForm {
  space: "shared" | "global";
  kind: "load" | "store" | "atomic";
  width: number;
}
export interface Access extends AccessForm, Cost {
  file: string | null;
  line: Figure;
  basis: "launch" | "assumed" | "data" | "hardware";
  share: number;
  depends_on: string[];
  wasteful: boolean;
  remedy: string | null;
  /** Each lane's byte offset in a typical request, or null where it takes no part. */
  lanes: Figure[];
  /** So many neighbouring lanes are served together from shared memory. */
  group_lanes: number;
  misaligned_at: Figure;
  out_of_bounds_at: Figure;
}
export interface InstructionCost extends Cost {
  function: string;
  address: number;
  /** An index of the accesses. */
  access: number;
}
export interface Bound {
  cycles: number;
  unit: string;
  unit_text: string;
  gpu: string;
  sms: number;
  microseconds: number;
  waves: Figure;
  tail_loss: Figure;
}
export interface Prediction {
  block: number[];
  grid: number[];
  assumptions: Assumption[];
  warp_instructions: number;
  active_lanes: number;
  estimated: boolean;
  notes: string[];
  accesses: Access[];
  instructions: InstructionCost[];
  work: { unit: string; unit_text: string; cycles: number }[];
  hot_loop: { file: string | null; line: Figure; instructions: number; text: string } | null;
  bound: Bound;
}
export interface PredictionAnswer {
  prediction: Prediction | null;
  /** Why there is none. */
  note: string | null;
  /** Those that the bound can be stated for. */
  gpus: string[];
}
