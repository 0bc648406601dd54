// The values that the engine works with. Z is up. The program's own types are in lowered.d.ts.

type Vec3 = readonly number[];
/** w, x, y, z */
type Quat = readonly number[];
/** The first three rows of a 4 x 4 matrix that acts on column vectors. */
type Matrix = readonly number[];
type Bounds = { low: Vec3; high: Vec3 };
type Rigid = { position: Vec3; rotation: Quat };
type Surface = { points: Float32Array; triangles: Uint32Array };
type ShapeOf<Name extends Shape["figure"]> = Extract<Shape, { figure: Name }>;

/** What `loadProgram` makes of the data. */
interface Program extends Omit<ProgramData, "pointerSensors" | "listeners" | "keyRoutes"> {
  pointerSensors: ReadonlyMap<string, PointerEntry>;
  /** Each one's node. */
  touchSensors: ReadonlyMap<string, number>;
  /** Each event that rules name, with those rules, by `keyOf`. */
  listeners: ReadonlyMap<string, { event: Occurrence; rules: readonly number[] }>;
  /** Each spelling of a key that reaches a rule, and the rules' own. */
  keyRoutes: ReadonlyMap<string, string>;
  surfaces: readonly Surface[];
}

/** At yaw 0 the avatar looks along y, and positive turns left. A null yaw keeps both angles. */
type Stand = { eye: Vec3; yaw: number | null; pitch: number };
type Standing = Stand & { yaw: number };
type Input =
  | { kind: "Click" | "Point"; sensor: string }
  | { kind: "Press" | "Release"; key: string }
  | { kind: "Drag"; sensor: string; fraction: number }
  | { kind: "Choose"; node: string }
  | { kind: "Reply"; text: string }
  | { kind: "Adjust"; slider: string; value: number }
  | { kind: "Recall"; variable: string; value: Value }
  | { kind: "Notify"; signal: string }
  | { kind: "Seed"; number: number }
  | ({ kind: "Stand" } & Stand);

type Value = number | string;
interface Evaluate {
  /** Of one that the checker knows to be a number. */
  (expression: Expression): number;
  value(expression: Expression): Value;
  /** With `hasLines`, a backslash and an n in its fixed words begin a new line. */
  text(message: ReadonlyArray<Expression>, hasLines?: boolean): string;
}
type TraceEntry = { tick: number; name: string; event?: string; control?: string; rule?: number };
type Rapier = typeof import("@dimforge/rapier3d-compat");
