// The world as io/web/data.py writes it: flat, with z up, and with nodes numbered parents first.

type Vec3 = readonly number[];
/** w, x, y, z */
type Quat = readonly number[];
/** The first three rows of a 4 x 4 matrix that acts on column vectors. */
type Matrix = readonly number[];
type Bounds = { low: Vec3; high: Vec3 };
type Rigid = { position: Vec3; rotation: Quat };
type Presence = "shown" | "hidden" | "spare";

/** One of the kinds that world/ declares, under its class's name and with its fields. */
// biome-ignore lint/suspicious/noExplicitAny: the fields are declared once, in Python
type Term = { kind: string; [field: string]: any };
type Shape = Term & { extent: Vec3; center: Vec3 };
type Joint = { direction: Vec3; inward: boolean };
type Track = { firstFrame: number; matrices: Matrix[] };
type Path = { times: number[]; positions: Vec3[]; rotations: Quat[] };
type Surface = { points: number[]; triangles: number[] };
type Look = { color: Vec3; qualities: Record<string, number> };

interface BodySettings {
  mass: number | null;
  /** The principal moments and their axes. Without them, the shapes decide. */
  inertia: { moments: Vec3; axes: Quat } | null;
  center: Vec3;
  friction: number;
  bounce: number;
  linearDamping: number;
  angularDamping: number;
}

interface BodyJoint {
  kind: "fixed" | "ball" | "hinge" | "slider";
  first: string;
  second: string;
  axis: Vec3;
  limits: number[] | null;
  motor: { speed: number; strength: number } | null;
  collide: boolean;
}

interface WorldNode {
  name: string;
  parent: number;
  /** Position, rotation and scale; or, for a node that stands on a joint, a matrix. */
  pose: (Rigid & { scale: Vec3 }) | { matrix: Matrix };
  presence: Presence;
  base?: Matrix;
  fromJoint?: Joint;
  toJoint?: Joint;
  shape?: Shape;
  solid?: boolean;
  look?: Look;
  body?: BodySettings;
  bodyJoint?: BodyJoint;
  track?: Track;
}

interface Declaration {
  name: string;
  term: Term;
  muted: boolean;
  /** The node that holds a sensor, or -1. */
  node: number;
}

interface Resource {
  seconds: number;
  path?: Path;
  /** A Blender Action: for each node that plays it, poses at even steps. */
  clips?: [string, Matrix[]][];
}

interface World {
  nodes: WorldNode[];
  declarations: Declaration[];
  resources: [string, Resource][];
  surfaces: Surface[];
  gravity: Vec3;
  physics: "plain" | "blender";
  frameRate: number;
  /** Each spelling of a key that reaches a rule, and the rules' own. From world/keys.py. */
  keyRoutes: [string, string][];
}

type Stand = { eye: Vec3; yaw: number | null; pitch: number };
type Input =
  | { kind: "Click" | "Point"; sensor: string }
  | { kind: "Press"; key: string }
  | ({ kind: "Stand" } & Stand);

/** Two events are the same event if their keys are equal. */
type Occurrence = { kind: string; name: string; key: string };
type Raise = (event: Occurrence, order?: number) => void;
type Evaluate = (expression: Term) => number;
type TraceEntry = { tick: number; name: string; event?: string; control?: string; rule?: number };
type Rapier = typeof import("@dimforge/rapier3d-compat");

/** The X3D nodes that show one node of the world, by their DEF names. */
interface Showing {
  transform: string;
  /** The grouping node that its children are in. */
  holder: string;
  switch?: string;
  /** Scales its shape alone. */
  stretch?: string;
  light?: string;
  materials: ({ name: string; glow: Vec3 } & Look)[];
}

/** A field that the runtime listens to, what that is for, and the sensor's name in the world. */
type Wire = { node: string; field: string; use: string; name: string };

/** What io/web/scenery.py says of the X3D scene that shows the world. */
interface Staging {
  /** Where the visitor's eye begins. */
  home: Stand & { yaw: number };
  navigation: "WALK" | "EXAMINE";
  /** For each node, and then the avatar. */
  showings: Showing[];
  /** Each sound's name, and its AudioClip. */
  sounds: [string, string][];
  wires: Wire[];
}

// biome-ignore lint/suspicious/noExplicitAny: the fields depend on the X3D node's type
type X3DNode = Record<string, any>;
type X3DTypes = Record<
  "SFVec3f" | "SFColor" | "SFRotation" | "MFNode" | "MFString",
  new (
    ...parts: unknown[]
  ) => unknown
>;

/** What an X3D browser gives the runtime, be it to a Script node or to the page. */
interface Host {
  types: X3DTypes;
  /** The node with this DEF name. */
  find(name: string): X3DNode;
  /** Shows the message and the variables that are marked as shown. */
  say(message: string, values: string[]): void;
  rapier?: Rapier;
  listener?: (entry: TraceEntry) => void;
}
