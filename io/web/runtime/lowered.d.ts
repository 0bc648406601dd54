// Written by tools/program_types.py. What io/web/program.py makes of a lowered program.
// biome-ignore-all format: it is generated

type Term<Kind extends keyof Kinds = keyof Kinds> = Kinds[Kind];

interface Kinds {
  ActionIs: { kind: "ActionIs"; state: Phase; target: Reference };
  ActionTime: { kind: "ActionTime"; timing: Timing; target: Reference };
  And: { kind: "And"; left: Trigger; right: Trigger };
  AndNot: { kind: "AndNot"; left: Trigger; right: Trigger };
  Animate: { kind: "Animate"; node: number; clip: number; speed: number; limit: number | null; repeat: Repeat };
  Attach: { kind: "Attach"; node: number; other: number; at: ReadonlyArray<number> | null; seconds: number; law: Law; cycles: number };
  Change: { kind: "Change"; node: number; seconds: number; law: Law; cycles: number; repeat: Repeat; quality: Quality; amount: number };
  Clock: { kind: "Clock" };
  CollisionSensor: { kind: "CollisionSensor" };
  Condition: { kind: "Condition"; value: Expression };
  Control: { kind: "Control"; verb: Verb; action: Term<"Use"> | Action };
  Delete: { kind: "Delete"; node: number; alone: boolean };
  Detach: { kind: "Detach"; node: number };
  DetectCollision: { kind: "DetectCollision"; node: number; other: number; limit: number | null; paused: boolean; timeStep: number };
  DetectProximity: { kind: "DetectProximity"; node: number; other: number; radius: number; limit: number | null; paused: boolean; timeStep: number };
  Distance: { kind: "Distance"; node: number; other: number };
  ExclusiveOr: { kind: "ExclusiveOr"; left: Trigger; right: Trigger };
  FirstTimes: { kind: "FirstTimes"; left: Trigger; count: number };
  Follow: { kind: "Follow"; node: number; repeat: Repeat; offset: number; speed: number; pivot: ReadonlyArray<number>; inverse: boolean; file: number; up: UpAxis };
  FollowCurve: { kind: "FollowCurve"; node: number; repeat: Repeat; offset: number; speed: number; pivot: ReadonlyArray<number>; inverse: boolean; other: number; seconds: number };
  FollowLine: { kind: "FollowLine"; node: number; repeat: Repeat; offset: number; speed: number; pivot: ReadonlyArray<number>; inverse: boolean; start: ReadonlyArray<number>; end: ReadonlyArray<number>; seconds: number };
  Gap: { kind: "Gap"; target: Reference };
  HasColor: { kind: "HasColor"; node: number; color: ReadonlyArray<number> };
  HasShape: { kind: "HasShape"; node: number; figure: Figure };
  Hide: { kind: "Hide"; node: number };
  Insert: { kind: "Insert"; node: number; other: number; child: number; holder: number };
  Intime: { kind: "Intime"; left: Trigger; right: Trigger; seconds: number };
  Kept: { kind: "Kept"; target: Reference };
  Launch: { kind: "Launch"; node: number; velocity: ReadonlyArray<number>; acceleration: ReadonlyArray<number>; local: boolean; limit: number | null };
  MeasureOf: { kind: "MeasureOf"; measure: Measure; node: number };
  Move: { kind: "Move"; node: number; seconds: number; law: Law; cycles: number; repeat: Repeat; by: ReadonlyArray<number>; local: boolean };
  MoveTo: { kind: "MoveTo"; node: number; seconds: number; law: Law; cycles: number; repeat: Repeat; other: number };
  Named: { kind: "Named"; target: Reference };
  Negative: { kind: "Negative"; value: Expression };
  NodeIs: { kind: "NodeIs"; trait: Trait; node: number };
  Not: { kind: "Not"; value: Expression };
  NotIntime: { kind: "NotIntime"; left: Trigger; right: Trigger; seconds: number };
  Number: { kind: "Number"; number: number };
  Operation: { kind: "Operation"; left: Expression; operator: Operator; right: Expression };
  Or: { kind: "Or"; left: Trigger; right: Trigger };
  Paint: { kind: "Paint"; node: number; seconds: number; law: Law; cycles: number; repeat: Repeat; color: ReadonlyArray<number> };
  Parallel: { kind: "Parallel" };
  ProximitySensor: { kind: "ProximitySensor"; size: ReadonlyArray<number>; center: ReadonlyArray<number> };
  Push: { kind: "Push"; node: number; impulse: ReadonlyArray<number>; local: boolean };
  Receiver: { kind: "Receiver"; url: string; node: number };
  Related: { kind: "Related"; node: number; relation: Relation; other: number };
  Resize: { kind: "Resize"; node: number; seconds: number; law: Law; cycles: number; repeat: Repeat; factors: ReadonlyArray<number> };
  Restart: { kind: "Restart"; keep: ReadonlyArray<Term<"Kept">> };
  Rotate: { kind: "Rotate"; node: number; seconds: number; law: Law; cycles: number; repeat: Repeat; axis: ReadonlyArray<number>; angle: number; about: ReadonlyArray<number> | null; local: boolean };
  Rule: { kind: "Rule"; trigger: Trigger; test: Expression | null; then: ReadonlyArray<Term<"Control">>; otherwise: ReadonlyArray<Term<"Control">> };
  Say: { kind: "Say"; message: ReadonlyArray<Expression>; limit: number | null };
  Scale: { kind: "Scale"; node: number; seconds: number; law: Law; cycles: number; repeat: Repeat; factors: ReadonlyArray<number> };
  Send: { kind: "Send"; signal: string };
  Seq: { kind: "Seq"; left: Trigger; right: Trigger };
  Serial: { kind: "Serial" };
  Set: { kind: "Set"; target: Reference; value: Expression };
  Show: { kind: "Show"; node: number };
  Slide: { kind: "Slide"; node: number; seconds: number; law: Law; cycles: number; repeat: Repeat; joint: JointData };
  Sound: { kind: "Sound"; file: number; volume: number; reach: number; loop: boolean };
  Timer: { kind: "Timer"; limit: number | null };
  Times: { kind: "Times"; left: Trigger; count: number };
  TouchSensor: { kind: "TouchSensor" };
  Use: { kind: "Use"; target: Reference };
  Variable: { kind: "Variable"; number: number; shown: boolean };
  View: { kind: "View"; node: number; seconds: number; law: Law; cycles: number };
  VisibilitySensor: { kind: "VisibilitySensor"; size: ReadonlyArray<number>; center: ReadonlyArray<number> };
  Wait: { kind: "Wait"; seconds: number };
  Words: { kind: "Words"; text: string };
}

type Action =
  | Term<"Animate">
  | Term<"Attach">
  | Term<"Change">
  | Term<"Delete">
  | Term<"Detach">
  | Term<"Follow">
  | Term<"FollowCurve">
  | Term<"FollowLine">
  | Term<"Hide">
  | Term<"Insert">
  | Term<"Launch">
  | Term<"Move">
  | Term<"MoveTo">
  | Term<"Paint">
  | Term<"Parallel">
  | Term<"Push">
  | Term<"Resize">
  | Term<"Restart">
  | Term<"Rotate">
  | Term<"Say">
  | Term<"Scale">
  | Term<"Send">
  | Term<"Serial">
  | Term<"Set">
  | Term<"Show">
  | Term<"Slide">
  | Term<"Timer">
  | Term<"View">;

interface ActionEntry {
  readonly name: string;
  readonly term: Term;
  readonly order: number;
  readonly node: number;
  readonly lanes?: ReadonlyArray<ReadonlyArray<number>>;
  readonly marks: ReadonlyArray<Occurrence>;
}

interface AnimationPath {
  readonly times: ReadonlyArray<number>;
  readonly positions: ReadonlyArray<ReadonlyArray<number>>;
  readonly rotations: ReadonlyArray<ReadonlyArray<number>>;
}

interface BodyJoint {
  readonly kind: JointKind;
  readonly axis: ReadonlyArray<number>;
  readonly limits?: ReadonlyArray<number>;
  readonly motor?: Motor;
  readonly collide: boolean;
}

interface BodySettings {
  readonly mass?: number;
  readonly center: ReadonlyArray<number>;
  readonly friction: number;
  readonly bounce: number;
  readonly linearDamping: number;
  readonly angularDamping: number;
}

interface Command {
  readonly verb: Verb;
  readonly name: string;
  readonly action?: number;
  readonly detector?: number;
}

interface ConditionEntry {
  readonly name: string;
  readonly value: Expression;
  readonly isAwaited: boolean;
  readonly isRestless: boolean;
}

interface DetectorEntry {
  readonly name: string;
  readonly order: number;
  readonly first: number;
  readonly second: number;
  readonly onEnter: Occurrence;
  readonly onExit?: Occurrence;
  readonly whileClose?: Occurrence;
  readonly onDistance?: Occurrence;
  readonly distance: number;
  readonly duration?: number;
  readonly step: number;
  readonly paused: boolean;
  readonly isTimed: boolean;
}

type Expression =
  | Term<"ActionIs">
  | Term<"ActionTime">
  | Term<"Clock">
  | Term<"Distance">
  | Term<"Gap">
  | Term<"HasColor">
  | Term<"HasShape">
  | Term<"MeasureOf">
  | Term<"Named">
  | Term<"Negative">
  | Term<"NodeIs">
  | Term<"Not">
  | Term<"Number">
  | Term<"Operation">
  | Term<"Related">
  | Term<"Words">;

type FieldKind =
  | "wind"
  | "radial";

type Figure =
  | "Box"
  | "Sphere"
  | "Cylinder"
  | "Cone"
  | "Capsule"
  | "Plane"
  | "Mesh";

interface Inertia {
  readonly moments: ReadonlyArray<number>;
  readonly axes: ReadonlyArray<number>;
}

interface JointData {
  readonly direction: ReadonlyArray<number>;
  readonly inward: boolean;
}

type JointKind =
  | "fixed"
  | "ball"
  | "hinge"
  | "slider";

type Law =
  | "linear"
  | "smooth"
  | "accelerate"
  | "decelerate"
  | "harmonic";

type LightKind =
  | "point"
  | "spot"
  | "sun";

interface Look {
  readonly color: ReadonlyArray<number>;
  readonly glow: number;
  readonly opacity: number;
  readonly roughness: number;
  readonly metallic: number;
  readonly power: number;
}

type Measure =
  | "speed"
  | "altitude"
  | "width"
  | "height"
  | "depth"
  | "size";

interface Motor {
  readonly speed: number;
  readonly strength: number;
}

interface NodeData {
  readonly name: string;
  readonly position: ReadonlyArray<number>;
  readonly rotation: ReadonlyArray<number>;
  readonly scale: ReadonlyArray<number>;
  readonly base?: ReadonlyArray<number>;
  readonly jointed?: ReadonlyArray<number>;
  readonly fromJoint?: JointData;
  readonly toJoint?: JointData;
  readonly presence: Presence;
  readonly role: Role;
  readonly shape?: Shape;
  readonly surface?: number;
  readonly extent: ReadonlyArray<number>;
  readonly center: ReadonlyArray<number>;
  readonly isSolid: boolean;
  readonly isLens: boolean;
  readonly body?: BodySettings;
  readonly inertia?: Inertia;
  readonly bodyJoint?: BodyJoint;
  readonly joined?: readonly [number, number];
  readonly track?: TrackData;
}

interface Occurrence {
  readonly kind: string;
  readonly name: string;
  readonly detail: number;
}

type Operator =
  | "Or"
  | "And"
  | "="
  | "!="
  | "<"
  | "<="
  | ">"
  | ">="
  | "+"
  | "-"
  | "*"
  | "/";

type Phase =
  | "idle"
  | "running"
  | "paused"
  | "reversing"
  | "finished"
  | "stopped"
  | "killed";

type Physics =
  | "plain"
  | "blender";

type Presence =
  | "shown"
  | "hidden"
  | "spare";

interface ProgramData {
  readonly up: "y" | "z";
  readonly gravity: ReadonlyArray<number>;
  readonly physics: Physics;
  readonly frameRate: number;
  readonly nodes: ReadonlyArray<NodeData>;
  readonly parents: ReadonlyArray<number>;
  readonly avatar: number;
  readonly avatarBody: number;
  readonly looks: Readonly<Record<number, Look>>;
  readonly actions: ReadonlyArray<ActionEntry>;
  readonly detectors: ReadonlyArray<DetectorEntry>;
  readonly zones: ReadonlyArray<ZoneEntry>;
  readonly variables: ReadonlyArray<VariableEntry>;
  readonly conditions: ReadonlyArray<ConditionEntry>;
  readonly rules: Readonly<Record<number, RuleEntry>>;
  readonly resources: ReadonlyArray<ResourceData>;
  readonly touchSensors: ReadonlyArray<readonly [string, number]>;
  readonly listeners: ReadonlyArray<readonly [Occurrence, ReadonlyArray<number>]>;
  readonly keyRoutes: ReadonlyArray<readonly [string, string]>;
}

type Quality =
  | "glow"
  | "opacity"
  | "roughness"
  | "metallic"
  | "power";

interface Reference {
  readonly name: string;
  readonly action?: number;
  readonly detector?: number;
  readonly variable?: number;
  readonly condition?: number;
}

type Relation =
  | "above"
  | "below"
  | "left of"
  | "right of"
  | "in front of"
  | "behind"
  | "inside"
  | "touching"
  | "approaching"
  | "receding from";

type Repeat =
  | "once"
  | "loop"
  | "swing";

interface ResourceData {
  readonly clip?: string;
  readonly seconds: number;
  readonly path?: AnimationPath;
  readonly poses: Readonly<Record<number, ReadonlyArray<ReadonlyArray<number>>>>;
}

type Role =
  | "both"
  | "ghost"
  | "collider";

interface RuleEntry {
  readonly number: number;
  readonly trigger: Trigger;
  readonly test?: Expression;
  readonly then: ReadonlyArray<Command>;
  readonly otherwise: ReadonlyArray<Command>;
}

type Shape =
  | { figure: "Box"; size: ReadonlyArray<number> }
  | { figure: "Sphere"; radius: number }
  | { figure: "Cylinder"; radius: number; height: number }
  | { figure: "Cone"; radius: number; height: number }
  | { figure: "Capsule"; radius: number; height: number }
  | { figure: "Plane"; width: number }
  | { figure: "Mesh"; convex: boolean }
  | { figure: "Curve"; points: ReadonlyArray<ReadonlyArray<number>> }
  | { figure: "Light"; kind: LightKind; power: number; angle: number }
  | { figure: "Camera"; angle: number; near: number; far: number }
  | { figure: "Start" }
  | { figure: "ForceField"; kind: FieldKind; strength: number; radius?: number; falloff: number }
  | { figure: "Emitter"; count: number; seconds: number; lifetime: number; speed: number; scatter: number; size: number }
  | { figure: "Model"; source: string; isFile: boolean; values: ReadonlyArray<readonly [string, number]> };

type Timing =
  | "elapsed"
  | "remaining";

interface TrackData {
  readonly firstFrame: number;
  readonly matrices: ReadonlyArray<ReadonlyArray<number>>;
}

type Trait =
  | "exists"
  | "shown"
  | "still"
  | "moving";

type Trigger =
  | Occurrence
  | Term<"And">
  | Term<"AndNot">
  | Term<"ExclusiveOr">
  | Term<"FirstTimes">
  | Term<"Intime">
  | Term<"NotIntime">
  | Term<"Or">
  | Term<"Seq">
  | Term<"Times">;

type UpAxis =
  | "y"
  | "z";

interface VariableEntry {
  readonly name: string;
  readonly start: number;
  readonly shown: boolean;
  readonly readers: ReadonlyArray<number>;
}

type Verb =
  | "play"
  | "forward"
  | "reverse"
  | "toggle"
  | "pause"
  | "stop"
  | "rewind"
  | "kill"
  | "test";

interface ZoneEntry {
  readonly name: string;
  readonly term: Term<"ProximitySensor"> | Term<"VisibilitySensor">;
  readonly order: number;
  readonly node: number;
}
